/** Reads CSV and TSV. */
@NullMarked
package dev.calve.internal.csv;

import org.jspecify.annotations.NullMarked;
