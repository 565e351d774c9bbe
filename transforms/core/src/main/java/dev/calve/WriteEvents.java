package dev.calve;

import dev.calve.internal.command.replay.ReplayCounts;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.ForFlags;
import dev.calve.internal.config.LibraryErrors;
import dev.calve.internal.decode.Mapping;
import dev.calve.internal.format.RecordPath;
import dev.calve.internal.ledger.Origin;
import dev.calve.internal.pipeline.FeedChecks;
import dev.calve.internal.pipeline.InputFacts;
import dev.calve.internal.pipeline.Launch;
import dev.calve.internal.pipeline.SinkSettings;
import dev.calve.internal.pipeline.Stages;
import dev.calve.internal.sequence.Handover;
import dev.calve.internal.source.DatabaseConnector;
import dev.calve.internal.source.FollowedLedger;
import dev.calve.internal.table.Destination;
import dev.calve.option.ChangeMode;
import dev.calve.option.Format;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;

/**
 * Decodes events and writes them to an Iceberg table. With Calve's own sources the table holds the
 * positions, so each event is written once even if the runner's state is lost.
 *
 * <pre>{@code
 * pipeline
 *     .apply(ReadKafka.from(brokers, "clicks"))
 *     .apply(WriteEvents.to("db.clicks").withCatalog(catalog));
 * }</pre>
 */
public final class WriteEvents extends TableWrite<Events, WriteEvents> {
  private static final long serialVersionUID = 1L;

  private WriteEvents(WriteConfig config) {
    super(config);
  }

  /**
   * Writes to a table such as {@code db.clicks}, or to each of a list such as {@code
   * db.raw,db.items}, or routes by fields or the topic, as in <code>
   * db.{kind}</code> and <code>db.{topic}</code>.
   */
  @ForFlags("table")
  public static WriteEvents to(String table) {
    return new WriteEvents(defaults(table, WriteEvents.class));
  }

  /** How the events are encoded. By default as a file's extension says, or else JSON. */
  public WriteEvents withFormat(Format format) {
    return with(c -> c.format = format);
  }

  /** What to make of changes and tombstones. By default the table mirrors their source. */
  public WriteEvents withChangeMode(ChangeMode mode) {
    return with(c -> c.changeMode = mode);
  }

  /** The messages' Avro schema in JSON, or their Protobuf descriptor set. */
  public WriteEvents withSourceSchema(byte[] schema) {
    return with(c -> c.sourceSchema = schema.clone());
  }

  /** The full name of the message in the Protobuf descriptor set, if it has several. */
  public WriteEvents withMessageType(String name) {
    return with(c -> c.messageType = name);
  }

  /** The registry for Avro and Protobuf in Confluent's wire format. */
  public WriteEvents withSchemaRegistryUrl(String url) {
    return with(c -> c.registryUrl = url);
  }

  /** The registry client's settings. Workers expand {@code ${env:X}} and {@code ${file:P}}. */
  public WriteEvents withSchemaRegistryProperties(Map<String, String> properties) {
    return with(c -> c.registryProperties = Map.copyOf(properties));
  }

  /**
   * Takes the elements of the array at this path in each JSON object as the records, such as {@code
   * result.items}. With {@code "."} each object is one record, as it is by default.
   */
  public WriteEvents withRecordPath(String path) {
    return with(c -> c.recordPath = RecordPath.parse(path));
  }

  /** The character set of text files that have no byte order mark. */
  public WriteEvents withEncoding(Charset encoding) {
    return with(c -> c.encoding = encoding.name());
  }

  /** The character between CSV's values. By default it is detected in each file. */
  public WriteEvents withCsvSeparator(char separator) {
    return with(
        c -> {
          Require.that(
              separator < 0x80 && "\"\r\n".indexOf(separator) < 0,
              "that --csvSeparator: it must be an ASCII character other than a quote"
                  + " or a line break.");
          c.csvSeparator = separator;
        });
  }

  /** The names of the columns, for CSV that has no header. */
  public WriteEvents withCsvColumns(List<String> names) {
    return with(c -> c.csvColumns = List.copyOf(names));
  }

  /** How many lines stand above a CSV file's header. By default it is detected in each file. */
  public WriteEvents withCsvSkipLines(int lines) {
    return with(
        c -> c.csvSkipLines = Require.value("csvSkipLines", lines, lines >= 0, "0 or more"));
  }

  /** The values that stand for null in CSV, beside the empty one. */
  public WriteEvents withCsvNulls(List<String> values) {
    return with(c -> c.csvNulls = List.copyOf(values));
  }

  /** The decimal mark in CSV: a point or a comma. By default it is detected in each file. */
  public WriteEvents withDecimalMark(char mark) {
    boolean isMark = mark == '.' || mark == ',';
    return with(c -> c.decimalMark = Require.value("decimalMark", mark, isMark, "'.' or ','"));
  }

  /**
   * Writes the rows that a function makes of each record's bytes. Unless a format says otherwise, a
   * record is a whole message or a line of a file.
   */
  @ForFlags({})
  public WriteEvents withRecordMapper(Schema output, Mapper<RawRecord> mapper) {
    Mapping mapping = UserMapper.mapping(mapper, RawRecord.class, null, output);
    return with(c -> c.mapping = mapping);
  }

  /**
   * Writes the rows that a function makes of each decoded record. It gets the fields that {@code
   * input} names, which may include metadata columns.
   */
  @ForFlags({})
  public WriteEvents withRowMapper(Schema input, Schema output, Mapper<Row> mapper) {
    Mapping mapping = UserMapper.mapping(mapper, Row.class, input, output);
    return with(c -> c.mapping = mapping);
  }

  /**
   * Does what {@code calve replay} does, in this process and through this transform's mappers. It
   * can run beside the job, and moves each reject once.
   *
   * @param replaceNewer lets a reject replace its key's row, although no version says which is
   *     newer
   */
  public ReplayResult replayRejects(boolean replaceNewer) {
    return LibraryErrors.namingMethods(
        () ->
            Replays.run(
                settings(PipelineOptionsFactory.create()), replaceNewer, (counts, to) -> {}),
        WriteEvents.class);
  }

  /** For Calve's own commands, and not promised to stay. */
  @Internal
  public void replay(
      PipelineOptions options, boolean replaceNewer, BiConsumer<ReplayCounts, Destination> report) {
    Replays.run(settings(options), replaceNewer, report);
  }

  /** For Calve's own commands, and not promised to stay. */
  @Internal
  public SinkSettings settings(PipelineOptions options) {
    return config().resolve(options);
  }

  /** For Calve's own commands, and not promised to stay. */
  @Internal
  public Destination destination() {
    return config().destination();
  }

  /** For Calve's own commands, and not promised to stay. */
  @Internal
  public DatabaseConnector database(Events events) {
    SinkSettings settings = suitedTo(events).settings(events.getPipeline().getOptions());
    return ((InputFacts.Database) events.facts(Launch.plan(settings, events.facts(settings))))
        .connector();
  }

  @Override
  WriteEvents copy(WriteConfig changed) {
    return new WriteEvents(changed);
  }

  @Override
  PCollection<?> elements(Events events) {
    if (events.followsALedger()) {
      throw new BadOptionException(
          "Cannot write the same events to a second table: a source follows the positions in one."
              + " Read them once for each table.");
    }
    PipelineOptions options = events.getPipeline().getOptions();
    events.feed().ifPresent(feed -> FeedChecks.check(feed, options, settings(options)));
    return events.chunks();
  }

  @Override
  WriteEvents suitedTo(Events events) {
    Format only = events.onlyFormat();
    if (only == null) {
      return this;
    }
    Require.that(
        config().format == null || config().format == only,
        "--format with this source, which has a format of its own. Leave it out.");
    return withFormat(only);
  }

  @Override
  Events readAgain(Events events) {
    return events.readAgain();
  }

  @Override
  InputFacts facts(Events events, SinkSettings settings) {
    return events.facts(settings);
  }

  @Override
  Stages.Outputs write(Events events, Stages stages, SinkSettings settings, Origin origin) {
    FollowedLedger ledger =
        stages.followedLedger(
            origin,
            facts(events, settings) instanceof InputFacts.Files && Launch.hasKeys(settings));
    events.follow(ledger, settings);
    PipelineOptions options = events.getPipeline().getOptions();
    return stages.writeChunks(
        events.chunks(),
        events
            .feed()
            .map(feed -> FeedChecks.prepare(feed, options, settings))
            .orElse(Handover.NONE),
        ledger.loadEnd());
  }
}
