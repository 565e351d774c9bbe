/** A database's rows and changes as its reader hands them on, and one conversion for each type. */
@NullMarked
package dev.calve.internal.format.mirror;

import org.jspecify.annotations.NullMarked;
