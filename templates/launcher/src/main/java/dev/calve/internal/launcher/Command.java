package dev.calve.internal.launcher;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Spelling;
import dev.calve.internal.launcher.options.CdcOptions;
import dev.calve.internal.launcher.options.DeleteOptions;
import dev.calve.internal.launcher.options.DemoOptions;
import dev.calve.internal.launcher.options.FilesOptions;
import dev.calve.internal.launcher.options.FlexMetadata;
import dev.calve.internal.launcher.options.Help;
import dev.calve.internal.launcher.options.IcebergOptions;
import dev.calve.internal.launcher.options.KafkaOptions;
import dev.calve.internal.launcher.options.KinesisOptions;
import dev.calve.internal.launcher.options.MaintainOptions;
import dev.calve.internal.launcher.options.PublishOptions;
import dev.calve.internal.launcher.options.PubsubOptions;
import dev.calve.internal.launcher.options.PulsarOptions;
import dev.calve.internal.launcher.options.ReplayOptions;
import dev.calve.internal.launcher.options.ScanOptions;
import dev.calve.internal.launcher.options.SinkOptions;
import dev.calve.internal.launcher.options.StatusOptions;
import dev.calve.internal.launcher.options.WriteOptions;
import dev.calve.templates.CdcToIceberg;
import dev.calve.templates.FilesToIceberg;
import dev.calve.templates.IcebergToIceberg;
import dev.calve.templates.KafkaToIceberg;
import dev.calve.templates.KinesisToIceberg;
import dev.calve.templates.PubsubToIceberg;
import dev.calve.templates.PulsarToIceberg;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;

/** What {@code calve} can do. */
enum Command {
  DEMO(
      "Streams clicks through a local Kafka, kills the job, and shows that each arrived once.",
      "",
      DemoOptions.class,
      Demo::run),
  KAFKA_TO_ICEBERG(
      "Streams Kafka topics into tables.",
      "--bootstrapServers=localhost:9092 --topics=clicks --warehouse=lake --table=db.clicks",
      KafkaOptions.class,
      KafkaToIceberg::main),
  FILES_TO_ICEBERG(
      "Loads files into tables. Another run adds only what is new.",
      "--input='logs/*.jsonl' --warehouse=lake --table=db.logs",
      FilesOptions.class,
      FilesToIceberg::main),
  CDC_TO_ICEBERG(
      "Mirrors the tables of a PostgreSQL or MySQL database.",
      "--sourceUrl='postgresql://calve:${env:PASSWORD}@localhost/shop' --warehouse=lake"
          + " --table='shop.{table}'",
      CdcOptions.class,
      CdcToIceberg::main),
  PUBSUB_TO_ICEBERG(
      "Streams a Google Cloud Pub/Sub subscription or topic into tables.",
      "--subscription=projects/my-project/subscriptions/clicks --stateDir=state --warehouse=lake"
          + " --table=db.clicks",
      PubsubOptions.class,
      PubsubToIceberg::main),
  KINESIS_TO_ICEBERG(
      "Streams an Amazon Kinesis data stream into tables.",
      "--stream=clicks --warehouse=lake --table=db.clicks",
      KinesisOptions.class,
      KinesisToIceberg::main),
  PULSAR_TO_ICEBERG(
      "Streams Pulsar topics into tables.",
      "--serviceUrl=pulsar://localhost:6650 --topics=clicks --warehouse=lake --table=db.clicks",
      PulsarOptions.class,
      PulsarToIceberg::main),
  ICEBERG_TO_ICEBERG(
      "Copies an Iceberg table's rows into tables, and then follows its changes.",
      "--sourceTable=db.raw --warehouse=lake --table=db.clean --sql='SELECT * FROM events WHERE"
          + " amount > 0'",
      IcebergOptions.class,
      IcebergToIceberg::main),
  REPLAY(
      "Decodes a table's rejects again, and moves those that now fit. Give it the job's flags.",
      "--warehouse=lake --table=db.clicks",
      ReplayOptions.class,
      ReplayCommand::run),
  VERIFY(
      "Compares mirrors with their database, and prints the keys that differ. Give it the job's"
          + " flags.",
      "--config=shop.yaml",
      CdcOptions.class,
      MirrorCommands::verify),
  RESYNC(
      "Has the job copy the --sourceTables again, now or when it next runs. Give it the job's"
          + " flags.",
      "--config=shop.yaml --sourceTables=orders",
      CdcOptions.class,
      MirrorCommands::resync),
  MAINTAIN(
      "Compacts any Iceberg table, and expires its history. A running job does this by itself.",
      "--warehouse=lake --table=db.clicks --dryRun",
      MaintainOptions.class,
      MaintainCommand::run),
  DELETE(
      "Removes the rows that meet a condition, and with --purge every stored copy of them.",
      "--warehouse=lake --table=db.clicks --where='user_id = 7' --dryRun",
      DeleteOptions.class,
      DeleteCommand::run),
  PUBLISH(
      "Checks a branch, and moves main forward to it.",
      "--warehouse=lake --table=db.clicks --branch=audit --uniqueKey=id",
      PublishOptions.class,
      Publish::run),
  STATUS(
      "Shows how fresh and how healthy a table is, or waits until it is complete up to a time.",
      "--warehouse=lake --table=db.clicks",
      StatusOptions.class,
      StatusCommand::run),
  SCAN(
      "Prints a table's rows.",
      "--warehouse=lake --table=db.clicks --limit=5",
      ScanOptions.class,
      Scan::run);

  private final String summary;
  private final String example;
  private final Class<?> options;

  @SuppressWarnings("ImmutableEnumChecker") // A reference to a static method.
  private final Consumer<String[]> action;

  Command(String summary, String example, Class<?> options, Consumer<String[]> action) {
    this.summary = summary;
    this.example = example;
    this.options = options;
    this.action = action;
  }

  static Command named(String name) {
    List<String> names = Arrays.stream(values()).map(Command::word).toList();
    if (!names.contains(name)) {
      throw new BadOptionException(
          "Cannot run '%s': the commands are %s.%s"
              .formatted(name, String.join(", ", names), Spelling.suggest(name, names)));
    }
    return values()[names.indexOf(name)];
  }

  static String overview() {
    return """
    Calve streams events into Apache Iceberg tables, exactly once.

    Usage: calve COMMAND [--flag=value ...]

    %s

    'calve COMMAND --help' lists a command's flags.\
    """
        .formatted(
            Arrays.stream(values())
                .map(command -> "  %-18s %s".formatted(command.word(), command.summary))
                .collect(joining("\n")));
  }

  /** The tables of flags in the manual. */
  static String reference() {
    StringBuilder page =
        new StringBuilder(
            "## Templates and `replay`\n\n"
                + Help.markdown(WriteOptions.class, Object.class)
                + "\n## Templates\n\n"
                + Help.markdown(SinkOptions.class, WriteOptions.class));
    for (Command command : values()) {
      page.append("\n## `" + command.word() + "`\n\n" + command.summary + "\n\n");
      page.append(command.flagsInManual());
    }
    return page.toString();
  }

  /** Each template's metadata for Dataflow, by its name. */
  static Map<String, String> flexMetadata() {
    return Arrays.stream(values())
        .filter(Command::isTemplate)
        .collect(
            toMap(Command::word, each -> FlexMetadata.of(each.word(), each.summary, each.options)));
  }

  String help() {
    return summary
        + "\n\n  "
        + ("calve " + word() + " " + example).strip()
        + "\n\n"
        + Help.terminal(options).stripTrailing()
        + (isTemplate()
            ? "\n\n"
                + "Beam's flags work too, such as --parallelism, --jobName and"
                + " --runner=DirectRunner.\n"
                + "A value may hold ${env:NAME}, ${file:PATH} or ${secret:PROJECT/NAME}."
            : "");
  }

  void run(String[] flags) {
    action.accept(flags);
  }

  private String flagsInManual() {
    return switch (this) {
      case VERIFY, RESYNC -> "It takes the flags of `cdc-to-iceberg`.\n";
      case REPLAY -> Help.markdown(options, WriteOptions.class);
      default ->
          isTemplate()
              ? Help.markdown(options, SinkOptions.class)
              : Help.markdownBeside(options, SinkOptions.class);
    };
  }

  private boolean isTemplate() {
    return word().endsWith("-to-iceberg");
  }

  private String word() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
