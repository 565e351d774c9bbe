/** Reads the changes of PostgreSQL and MySQL. */
@NullMarked
package dev.calve.cdc;

import org.jspecify.annotations.NullMarked;
