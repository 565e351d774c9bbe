/** Calve on Beam's Spark runner. */
@NullMarked
package dev.calve.internal.pipeline.runner.spark;

import org.jspecify.annotations.NullMarked;
