package com.example;

import dev.calve.Calve;
import dev.calve.WriteEvents;
import dev.calve.kafka.ReadKafka;
import java.nio.file.Path;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.values.Row;

/** Takes: brokers, topic, warehouse, table. */
public final class Clicks {
  private static final Schema CLICK = Schema.builder().addInt64Field("id").build();
  private static final Schema LABELLED =
      Schema.builder().addInt64Field("id").addStringField("label").build();

  private Clicks() {}

  public static void main(String[] args) {
    PipelineOptions options = PipelineOptionsFactory.fromArgs("--runner=FlinkRunner").create();
    Pipeline pipeline = Pipeline.create(Calve.configure(options));
    pipeline
        .apply("Read", ReadKafka.from(args[0], args[1]).withStopAtEnd(true))
        .apply(
            "Write",
            WriteEvents.to(args[3])
                .withCatalog(Calve.localCatalog(Path.of(args[2])))
                .withRowMapper(CLICK, LABELLED, Clicks::label));
    pipeline.run().waitUntilFinish();
  }

  private static List<Row> label(Row click) {
    long id = click.getInt64("id");
    return List.of(Row.withSchema(LABELLED).addValues(id, "click " + id).build());
  }
}
