/** Checks a branch, and makes it main. */
@NullMarked
package dev.calve.internal.publish;

import org.jspecify.annotations.NullMarked;
