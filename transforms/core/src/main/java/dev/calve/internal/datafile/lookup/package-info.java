/** A local copy of the columns that a query looks up in another table, to be read by key. */
@NullMarked
package dev.calve.internal.datafile.lookup;

import org.jspecify.annotations.NullMarked;
