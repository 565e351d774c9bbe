package dev.calve.internal.metrics;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Writes samples in Prometheus's text format. */
public final class PrometheusText {
  public static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

  private PrometheusText() {}

  /** Each sample gets a label for its pipeline. */
  static String of(String pipelineId, List<Sample> samples) {
    Map<Metric, List<String>> lines = new TreeMap<>();
    samples.forEach(
        sample ->
            lines
                .computeIfAbsent(sample.metric(), any -> new ArrayList<>())
                .add(line(pipelineId, sample)));
    StringBuilder text = new StringBuilder();
    lines.forEach(
        (metric, own) -> {
          text.append("# HELP " + metric.prometheusName() + " " + metric.help() + "\n");
          text.append(
              "# TYPE "
                  + metric.prometheusName()
                  + " "
                  + metric.kind().name().toLowerCase(Locale.ROOT)
                  + "\n");
          own.stream().sorted().forEach(text::append);
        });
    return text.toString();
  }

  private static String line(String pipelineId, Sample sample) {
    Metric metric = sample.metric();
    StringBuilder line =
        new StringBuilder(metric.prometheusName() + "{pipeline=" + quote(pipelineId));
    for (int i = 0; i < metric.labels().size(); i++) {
      line.append(',')
          .append(metric.labels().get(i))
          .append('=')
          .append(quote(sample.labels().get(i)));
    }
    return line
        + "} "
        + BigDecimal.valueOf(sample.value(), metric.isTime() ? 3 : 0).toPlainString()
        + "\n";
  }

  private static String quote(String text) {
    return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n") + '"';
  }
}
