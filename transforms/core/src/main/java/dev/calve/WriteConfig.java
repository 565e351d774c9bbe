package dev.calve;

import static java.util.Objects.requireNonNullElse;

import dev.calve.internal.commit.CommitSettings;
import dev.calve.internal.commit.Committed;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.ColumnPath;
import dev.calve.internal.config.EventTime;
import dev.calve.internal.config.Problems;
import dev.calve.internal.config.TransformConfig;
import dev.calve.internal.config.Units;
import dev.calve.internal.decode.Mapping;
import dev.calve.internal.format.FormatSettings;
import dev.calve.internal.format.RecordPath;
import dev.calve.internal.format.SchemaSettings;
import dev.calve.internal.format.TextSettings;
import dev.calve.internal.maintain.MaintenanceSettings;
import dev.calve.internal.maintain.Retention;
import dev.calve.internal.pipeline.SinkSettings;
import dev.calve.internal.schema.DeclaredTypes;
import dev.calve.internal.schema.Dedupe;
import dev.calve.internal.schema.Keys;
import dev.calve.internal.schema.Layout;
import dev.calve.internal.schema.RulesByTable;
import dev.calve.internal.schema.TableRules;
import dev.calve.internal.schema.query.QueryText;
import dev.calve.internal.table.CatalogSpec;
import dev.calve.internal.table.Destination;
import dev.calve.option.ChangeMode;
import dev.calve.option.DateOrder;
import dev.calve.option.DeleteMode;
import dev.calve.option.EpochUnit;
import dev.calve.option.Format;
import dev.calve.option.Maintenance;
import dev.calve.option.OnDataLoss;
import dev.calve.option.SchemaChanges;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.beam.sdk.options.PipelineOptions;
import org.jspecify.annotations.Nullable;

/** The values that a {@link TableWrite} was given, and their defaults. */
final class WriteConfig extends TransformConfig {
  private static final Duration DEFAULT_LATENESS = Duration.ofMinutes(1);

  final String table;
  @Nullable CatalogSpec catalog;
  String rejectsTable;
  String pipelineId;
  @Nullable String branch;
  Map<String, String> snapshotProperties = Map.of();
  @Nullable Long targetFileSize;
  @Nullable Long commitBytes;
  Duration heartbeatInterval = Duration.ofMinutes(10);
  Duration maxPendingAge = Duration.ofDays(3);
  @Nullable String eventTime;
  @Nullable Duration allowedLateness;
  EpochUnit epochUnit = EpochUnit.AUTO;
  double maxRejectRate = 1;
  OnDataLoss onTableLoss = OnDataLoss.FAIL;
  DeleteMode deleteMode = DeleteMode.MERGE_ON_READ;

  Maintenance maintenance = Maintenance.AUTO;
  @Nullable Duration retention;
  @Nullable Duration snapshotRetention;
  int maxSnapshots = MaintenanceSettings.DEFAULT_SNAPSHOTS;
  double maintenanceCpu = MaintenanceSettings.DEFAULT_CORES;

  String schemaJson = "";
  String columnTypes = "";
  String partitionBy = "";
  String sortBy = "";
  boolean evolveLayout;
  Map<String, String> tableProperties = Map.of();
  @Nullable Integer formatVersion;
  SchemaChanges schemaChanges = SchemaChanges.EVOLVE;
  List<String> primaryKey = List.of();
  @Nullable String versionColumn;
  ChangeMode changeMode = ChangeMode.MIRROR;
  List<String> dedupeBy = List.of();
  @Nullable Duration dedupeWithin;
  @Nullable String sql;
  String inputTypes = "";
  Map<String, String> functions = Map.of();
  List<String> functionJars = List.of();
  @Nullable Mapping mapping;

  /** For each table with settings of its own, how they differ from the common ones. */
  Map<String, UnaryOperator<WriteConfig>> tables = Map.of();

  @Nullable Format format;
  byte @Nullable [] sourceSchema;
  @Nullable String messageType;
  @Nullable String registryUrl;
  Map<String, String> registryProperties = Map.of();
  @Nullable RecordPath recordPath;
  @Nullable String encoding;
  @Nullable Character csvSeparator;
  List<String> csvColumns = List.of();
  @Nullable Integer csvSkipLines;
  @Nullable Character decimalMark;
  List<String> csvNulls = List.of();
  DateOrder dateOrder = DateOrder.AUTO;

  WriteConfig(String table) {
    Destination.checkText(table);
    this.table = table;
    this.rejectsTable = Destination.defaultRejectsTable(table);
    this.pipelineId = Destination.defaultPipelineId(table);
  }

  /** Checks the values together. */
  SinkSettings resolve(PipelineOptions options) {
    RulesByTable none = new RulesByTable(rules(), Map.of());
    Retention kept = retention();
    SinkSettings shared = settings(none, Map.of(), Map.of(), kept, options);
    Destination to = shared.destination();
    Map<String, QueryText> queries = new HashMap<>();
    to.targets().forEach(target -> query().ifPresent(text -> queries.put(target, text)));
    Map<String, TableRules> byTable = new HashMap<>();
    Problems problems = new Problems();
    tables.forEach(
        (name, change) -> {
          WriteConfig own = change.apply(this);
          String failure = "Cannot use the settings for " + name + " in --tables: ";
          if (!(to instanceof Destination.Many && Destination.matches(table, name))) {
            problems.add(
                failure
                    + "--table="
                    + table
                    + (to instanceof Destination.Listed
                        ? " has no such name."
                        : " routes to no such name. Routed names are in lower case."));
          } else if (!own.settings(none, Map.of(), Map.of(), kept, options).equals(shared)) {
            problems.add(
                failure
                    + "only a table's schema, key, layout, properties and query can be its own.");
          } else if (to instanceof Destination.Listed) {
            own.query().ifPresent(text -> queries.put(name, text));
          } else if (!own.query().equals(query()) || !Objects.equals(own.mapping, mapping)) {
            problems.add(
                failure
                    + "routed tables share one query or mapper. For one each, list the tables in"
                    + " --table.");
          }
          byTable.put(name, own.rules());
        });
    if (queries.isEmpty() && !inputTypes.isBlank()) {
      problems.add(
          "Cannot use --inputTypes without --sql. For the table's columns, use --columnTypes.");
    }
    if (queries.isEmpty() && !functions.isEmpty()) {
      problems.add("Cannot use --functions without --sql, which calls them.");
    }
    if (!functionJars.isEmpty()
        && functions.isEmpty()
        && queries.values().stream().allMatch(text -> text.functions().isEmpty())) {
      problems.add("Cannot use --functionJars without --functions, which names their classes.");
    }
    Map<String, Mapping> mappings = mappings();
    for (String target : mappings.keySet()) {
      if (queries.containsKey(target)) {
        problems.add(
            ("Cannot give %s both a mapper and --sql. Call your code from the query with"
                    + " --functions, or leave the query to a second job that reads the table.")
                .formatted(target));
      }
    }
    problems.throwIfAny();
    boolean decodesNothing =
        mappings.size() == to.targets().size()
            && mappings.values().stream().allMatch(each -> each.input() == null);
    WriteConfig whole =
        format == null && recordPath == null && decodesNothing
            ? TransformConfig.changed(this, c -> c.format = Format.RAW, WriteEvents.class)
            : this;
    return whole.settings(new RulesByTable(rules(), byTable), queries, mappings, kept, options);
  }

  /** By each target that has one. */
  private Map<String, Mapping> mappings() {
    Map<String, Mapping> byTarget = new HashMap<>();
    for (String target : destination().targets()) {
      Mapping own = tables.getOrDefault(target, UnaryOperator.identity()).apply(this).mapping;
      if (own != null) {
        byTarget.put(target, own);
      }
    }
    return byTarget;
  }

  private Optional<QueryText> query() {
    return Optional.ofNullable(sql)
        .map(text -> new QueryText(text, inputTypes, functions, functionJars));
  }

  private @Nullable Retention retention() {
    Map<String, Duration> byTable = new HashMap<>();
    tables.forEach(
        (name, change) -> {
          Duration own = change.apply(this).retention;
          if (own != null && !own.equals(retention)) {
            byTable.put(name, own);
          }
        });
    return retention == null && byTable.isEmpty()
        ? null
        : new Retention(destination(), eventTime, retention, byTable);
  }

  FormatSettings format() {
    return new FormatSettings(
        format,
        new SchemaSettings(sourceSchema, messageType, registryUrl, registryProperties),
        new TextSettings(
            encoding, csvSeparator, csvColumns, csvSkipLines, decimalMark, csvNulls, dateOrder),
        recordPath);
  }

  private TableRules rules() {
    Require.that(
        changeMode != ChangeMode.LOG
            || (format == Format.DEBEZIUM && primaryKey.isEmpty() && versionColumn == null),
        "--changeMode=log here: it appends the records of --format=debezium, and takes no"
            + " --primaryKey or --versionColumn.");
    Require.that(
        dedupeBy.isEmpty() || (primaryKey.isEmpty() && format != Format.DEBEZIUM),
        "--dedupeBy with a key or with changes: a repeat already replaces its row. Leave it out.");
    Require.that(
        dedupeWithin == null || (!dedupeBy.isEmpty() && eventTime != null),
        "--dedupeWithin without --dedupeBy and --eventTime, which name the id and the time.");
    Dedupe dedupe =
        dedupeBy.isEmpty()
            ? null
            : new Dedupe(
                dedupeBy,
                dedupeWithin == null || eventTime == null ? null : ColumnPath.unquote(eventTime),
                dedupeWithin);
    return new TableRules(
        new DeclaredTypes(schemaJson, columnTypes),
        new Layout(partitionBy, sortBy, evolveLayout),
        tableProperties,
        formatVersion,
        schemaChanges,
        new Keys(primaryKey, versionColumn, changeMode, dedupe));
  }

  /** Usable before {@link #resolve}, whose checks may need a format that only the source knows. */
  Destination destination() {
    if (catalog == null) {
      throw new BadOptionException(
          "Cannot write to " + table + " without a catalog: call withCatalog.");
    }
    return Destination.of(catalog.onBranch(branch), table, rejectsTable, pipelineId);
  }

  private SinkSettings settings(
      RulesByTable rules,
      Map<String, QueryText> queries,
      Map<String, Mapping> mappings,
      @Nullable Retention kept,
      PipelineOptions options) {
    Destination destination = destination();
    Duration interval = Calve.commitInterval(options);
    Problems problems = new Problems();
    if (destination.targets().stream().anyMatch(rejectsTable::equalsIgnoreCase)
        || rejectsTable.equalsIgnoreCase(destination.archiveTable())) {
      problems.add("Cannot keep rejects in " + rejectsTable + ": they need a table of their own.");
    }
    if (branch != null && destination instanceof Destination.Many) {
      problems.add(
          "Cannot use --branch with routing or a list: the tables could not be published"
              + " together.");
    }
    if (maxPendingAge.compareTo(interval.multipliedBy(3)) < 0) {
      problems.add(
          "Cannot use --maxPendingAge=%s: rows would be too old before they commit. Make it at least three times --commitInterval."
              .formatted(Units.format(maxPendingAge)));
    }
    if (eventTime == null && allowedLateness != null) {
      problems.add(
          "Cannot use --allowedLateness without --eventTime: name the column that has the events'"
              + " time.");
    }

    problems.throwIfAny();
    CommitSettings commit =
        new CommitSettings(
            interval,
            heartbeatInterval,
            maxPendingAge,
            options.getJobName(),
            snapshotProperties,
            maxRejectRate,
            onTableLoss,
            deleteMode,
            eventTime == null
                ? null
                : new EventTime(eventTime, requireNonNullElse(allowedLateness, DEFAULT_LATENESS)),
            Map.of());
    return new SinkSettings(
        destination,
        rules,
        format(),
        commit,
        new MaintenanceSettings(
            maintenance,
            targetFileSize,
            snapshotRetention,
            maxSnapshots,
            maxPendingAge,
            MaintenanceSettings.quietAfter(interval),
            maintenanceCpu,
            Committed.summary(commit),
            kept),
        epochUnit,
        targetFileSize,
        commitBytes,
        interval,
        queries,
        Map.of(),
        mappings);
  }
}
