package dev.calve.internal.metrics;

import java.util.List;

/**
 * A gauge's value, or what to add to a counter.
 *
 * @param labels a value for each of the metric's labels
 */
public record Sample(Metric metric, List<String> labels, long value) {}
