package dev.calve.templates;

import dev.calve.internal.job.Job;
import dev.calve.internal.job.Sources;
import dev.calve.internal.options.KafkaOptions;

/** Streams Kafka topics into Iceberg tables. */
public final class KafkaToIceberg {
  private KafkaToIceberg() {}

  public static void main(String[] args) {
    Job.run(KafkaOptions.class, args, Sources::kafka);
  }
}
