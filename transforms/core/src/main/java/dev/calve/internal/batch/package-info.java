/** What the decoder hands to the writer: rows, changes and keys. */
@NullMarked
package dev.calve.internal.batch;

import org.jspecify.annotations.NullMarked;
