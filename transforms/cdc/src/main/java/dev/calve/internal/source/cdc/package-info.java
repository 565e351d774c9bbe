/** Mirrors a database's tables: copies them in ranges, and follows its log. */
@NullMarked
package dev.calve.internal.source.cdc;

import org.jspecify.annotations.NullMarked;
