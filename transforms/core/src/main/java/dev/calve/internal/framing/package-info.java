/** Finds where records begin and end in text. */
@NullMarked
package dev.calve.internal.framing;

import org.jspecify.annotations.NullMarked;
