/** Runs the joins of a FROM clause over columns: UNNEST, and lookups in other tables. */
@NullMarked
package dev.calve.internal.sql.join;

import org.jspecify.annotations.NullMarked;
