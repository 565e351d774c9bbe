/** Spark as a reader, for tests. */
@NullMarked
package dev.calve.spark;

import org.jspecify.annotations.NullMarked;
