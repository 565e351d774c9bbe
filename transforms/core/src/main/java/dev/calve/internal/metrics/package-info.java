/** The metrics, and their two ways out: Beam's, and Prometheus's text. */
@NullMarked
package dev.calve.internal.metrics;

import org.jspecify.annotations.NullMarked;
