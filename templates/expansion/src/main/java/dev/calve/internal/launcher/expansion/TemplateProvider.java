package dev.calve.internal.launcher.expansion;

import static java.lang.Boolean.FALSE;
import static java.lang.Boolean.TRUE;

import dev.calve.Events;
import dev.calve.WriteResult;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.launcher.job.Job;
import dev.calve.internal.launcher.job.Sources;
import dev.calve.internal.launcher.options.CdcOptions;
import dev.calve.internal.launcher.options.FilesOptions;
import dev.calve.internal.launcher.options.Flags;
import dev.calve.internal.launcher.options.IcebergOptions;
import dev.calve.internal.launcher.options.KafkaOptions;
import dev.calve.internal.launcher.options.KinesisOptions;
import dev.calve.internal.launcher.options.PubsubOptions;
import dev.calve.internal.launcher.options.PulsarOptions;
import dev.calve.internal.launcher.options.SinkOptions;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollectionRowTuple;

/** A whole template, from its source to its tables, for other SDKs. */
abstract class TemplateProvider<O extends SinkOptions> extends CalveProvider<O> {
  private final Function<O, PTransform<PBegin, Events>> source;

  TemplateProvider(
      String name,
      String description,
      Class<O> type,
      Function<O, PTransform<PBegin, Events>> source) {
    super(name + "_to_iceberg", description, type, Settings.ofTemplate(type));
    this.source = source;
  }

  @Override
  public List<String> inputCollectionNames() {
    return List.of();
  }

  @Override
  WriteResult write(PCollectionRowTuple input, O options, Caller caller) {
    if (!input.getAll().isEmpty()) {
      throw new BadOptionException(
          "Cannot take an input: this transform reads its own source. For rows, use write_rows.");
    }
    Job job = Job.of(options, source);
    Map<String, Object> flags = Flags.values(type, options);
    caller.checkSource(!FALSE.equals(flags.get("stopAtEnd")) && !TRUE.equals(flags.get("watch")));
    return input.getPipeline().apply("Read", job.read()).apply("Write", job.write());
  }

  /** For a template that is listed only so that its users learn why it cannot run. */
  private static <O> Function<O, PTransform<PBegin, Events>> refusing(String message) {
    return options -> {
      throw new BadOptionException(message);
    };
  }

  public static final class Files extends TemplateProvider<FilesOptions> {
    public Files() {
      super(
          "files",
          "Loads files into Iceberg tables. Another run adds only what is new.",
          FilesOptions.class,
          Sources::files);
    }
  }

  public static final class Kafka extends TemplateProvider<KafkaOptions> {
    public Kafka() {
      super(
          "kafka", "Streams Kafka topics into Iceberg tables.", KafkaOptions.class, Sources::kafka);
    }
  }

  public static final class Kinesis extends TemplateProvider<KinesisOptions> {
    public Kinesis() {
      super(
          "kinesis",
          "Streams a Kinesis data stream into Iceberg tables.",
          KinesisOptions.class,
          Sources::kinesis);
    }
  }

  public static final class Pulsar extends TemplateProvider<PulsarOptions> {
    public Pulsar() {
      super(
          "pulsar",
          "Streams Pulsar topics into Iceberg tables.",
          PulsarOptions.class,
          Sources::pulsar);
    }
  }

  public static final class Iceberg extends TemplateProvider<IcebergOptions> {
    public Iceberg() {
      super(
          "iceberg",
          "Copies an Iceberg table's rows into others, and then follows its changes.",
          IcebergOptions.class,
          Sources::table);
    }
  }

  public static final class Cdc extends TemplateProvider<CdcOptions> {
    private static final String WHY =
        "Cannot mirror a database from Python or YAML: on Beam's portable workers a reader that"
            + " waits for a minute starts its first copy again, and one whose bundle fails keeps"
            + " the slot. Run calve cdc-to-iceberg.";

    public Cdc() {
      super("cdc", WHY, CdcOptions.class, refusing(WHY));
    }
  }

  public static final class Pubsub extends TemplateProvider<PubsubOptions> {
    private static final String WHY =
        "Cannot read Pub/Sub from Python or YAML: messages are acknowledged before their commit,"
            + " and this transform cannot make the runner keep them. Run calve pubsub-to-iceberg,"
            + " or on Dataflow give the rows of Beam's ReadFromPubSub to write_rows.";

    public Pubsub() {
      super("pubsub", WHY, PubsubOptions.class, refusing(WHY));
    }
  }
}
