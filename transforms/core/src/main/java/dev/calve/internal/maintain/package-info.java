/**
 * Keeps tables compact and their history short. It plans from table metadata, and keeps no state.
 */
@NullMarked
package dev.calve.internal.maintain;

import org.jspecify.annotations.NullMarked;
