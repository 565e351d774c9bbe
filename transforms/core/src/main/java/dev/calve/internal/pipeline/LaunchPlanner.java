package dev.calve.internal.pipeline;

import static java.util.Objects.requireNonNullElse;

import dev.calve.internal.commit.Updates;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.EventTime;
import dev.calve.internal.config.Problems;
import dev.calve.internal.config.Retry;
import dev.calve.internal.datafile.ParquetFiles;
import dev.calve.internal.decode.InferredColumns;
import dev.calve.internal.decode.Mapping;
import dev.calve.internal.decode.Router;
import dev.calve.internal.format.codecs.Codecs;
import dev.calve.internal.ledger.Ledger;
import dev.calve.internal.ledger.LedgerReader;
import dev.calve.internal.ledger.Origin;
import dev.calve.internal.ledger.RoutedTables;
import dev.calve.internal.ledger.mirror.Definition;
import dev.calve.internal.ledger.rejects.RejectsTable;
import dev.calve.internal.pipeline.LaunchPlan.TablePlan;
import dev.calve.internal.pipeline.mirror.MirrorRules;
import dev.calve.internal.schema.DeclaredTypes;
import dev.calve.internal.schema.Draft;
import dev.calve.internal.schema.Layout;
import dev.calve.internal.schema.TableRules;
import dev.calve.internal.schema.TimeColumn;
import dev.calve.internal.schema.convert.ReservedNames;
import dev.calve.internal.schema.query.Aggregation;
import dev.calve.internal.schema.query.Query;
import dev.calve.internal.source.Chunk;
import dev.calve.internal.source.Connector;
import dev.calve.internal.source.MirrorTargets;
import dev.calve.internal.source.Sampler;
import dev.calve.internal.table.Destination;
import dev.calve.internal.table.NameRules;
import dev.calve.internal.table.PinnedTable;
import dev.calve.option.Format;
import dev.calve.option.SchemaChanges;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Checks the options against the input and the tables, and makes a {@link LaunchPlan}. It writes
 * nothing.
 */
final class LaunchPlanner {
  private final InputFacts facts;
  private final Destination destination;
  private final LaunchCatalog catalog;
  private final Codecs codecs;
  private SinkSettings settings;
  private final Map<String, QueryLaunch> queries = new LinkedHashMap<>();
  private @Nullable List<Chunk> sample;

  /** Those of a database's tables, by the name of their mirror. */
  private Map<String, Definition> definitions = Map.of();

  private LaunchPlanner(SinkSettings settings, InputFacts facts, LaunchCatalog catalog) {
    this.settings = settings;
    this.facts = facts;
    this.destination = settings.destination();
    this.catalog = catalog;
    this.codecs = new Codecs(settings.format(), Retry.LAUNCH);
  }

  static LaunchPlan plan(SinkSettings settings, InputFacts facts, LaunchCatalog catalog) {
    NameRules.check(settings.destination());
    return new LaunchPlanner(settings, facts, catalog).plan();
  }

  /** The users' tables that the pipeline is known to write, whether or not they exist. */
  static Set<String> knownTables(Destination to, Optional<PinnedTable> anchor) {
    return !(to instanceof Destination.Routed)
        ? new LinkedHashSet<>(to.targets())
        : anchor
            .<Set<String>>map(table -> RoutedTables.read(table, to.pipelineId()).uuids().keySet())
            .orElse(Set.of());
  }

  private LaunchPlan plan() {
    checkInput();
    Optional<PinnedTable> anchor = catalog.find(destination.anchor());
    catalog.find(destination.rejectsTable()).ifPresent(RejectsTable::check);
    Connector connector = facts.connector();
    Origin origin =
        anchor
            .flatMap(table -> Origin.read(table, destination.pipelineId()))
            .orElseGet(() -> connector == null ? Origin.BEGINNING : connector.resolveOrigin());
    LedgerReader ledger = new LedgerReader(catalog, destination);
    Resumption resumption =
        connector == null || anchor.isEmpty()
            ? null
            : new Resumption(connector, () -> catalog.call(ledger::read), origin);
    planQueries(anchor, origin);
    ChainLaunch.ifChain(facts, destination, catalog, chain -> chain.check(settings));
    Map<String, TablePlan> tables =
        facts instanceof InputFacts.Database ? planMirrors(anchor) : planTables(anchor, origin);
    RetentionLaunch.check(settings, facts, tables);
    return new LaunchPlan(settings, tables, origin, queries.values(), resumption);
  }

  private void planQueries(Optional<PinnedTable> anchor, Origin origin) {
    // The records at an old origin may be gone.
    Origin from =
        anchor.flatMap(table -> Origin.read(table, destination.pipelineId())).isEmpty()
            ? origin
            : Origin.BEGINNING;
    Supplier<InferredColumns> sample =
        () ->
            facts instanceof InputFacts.Database
                ? new InferredColumns()
                : FirstRecords.ofInput(sample(from), codecs);
    Problems problems = new Problems();
    Map<String, Query> planned = new HashMap<>();
    for (String target : destination.targets()) {
      if (!settings.sql().containsKey(target)) {
        catalog
            .find(QueryLaunch.holderOf(target, destination))
            .ifPresent(QueryLaunch::checkHasNoTotals);
        continue;
      }
      try {
        QueryLaunch query =
            new QueryLaunch(target, settings, factsForQuery(), catalog, origin, sample);
        queries.put(target, query);
        planned.put(target, query.query());
      } catch (BadOptionException e) {
        if (!(destination instanceof Destination.Listed)) {
          throw e;
        }
        problems.add(
            String.valueOf(e.getMessage())
                .replaceFirst(
                    "^Cannot use --sql",
                    Matcher.quoteReplacement("Cannot use the --sql of " + target)));
      }
    }
    problems.throwIfAny();
    settings = settings.withQueries(planned);
    if (facts instanceof InputFacts.Database
        && planned.values().stream().anyMatch(query -> !query.from().lookups().isEmpty())) {
      throw new BadOptionException(
          "Cannot join a table to a database's rows, as a mirror must stay equal to its source."
              + " Mirror it first, and run the query on the mirror with iceberg-to-iceberg.");
    }
  }

  /** A query reads one of a database's tables, whose columns are all known. */
  private InputFacts factsForQuery() {
    return definitions.values().stream()
        .findFirst()
        .<InputFacts>map(
            definition -> new InputFacts.Rows(MirrorRules.sourceColumns(definition, Map.of())))
        .orElse(facts);
  }

  private Map<String, TablePlan> planMirrors(Optional<PinnedTable> anchor) {
    Problems problems = new Problems();
    Map<String, TablePlan> tables = new LinkedHashMap<>();
    definitions.forEach(
        (name, definition) ->
            problems.check(
                () -> {
                  TableRules rules = settings.rules().of(name);
                  Optional<PinnedTable> existing =
                      name.equals(destination.anchor()) ? anchor : catalog.find(name);
                  existing.ifPresent(table -> checkOtherPipelines(anchor, table));
                  existing.ifPresent(rules::checkAgainst);
                  ParquetFiles.check(
                      name, existing.map(PinnedTable::table).orElse(null), rules.properties());
                  MirrorRules mirror =
                      new MirrorRules(
                          rules,
                          settings.queryOf(name),
                          new MirrorTargets.Wanted(name, definition, Map.of(), false));
                  tables.put(
                      name,
                      new TablePlan(
                          existing.isPresent(),
                          existing.map(table -> mirror.plan(table)).orElseGet(mirror::plan),
                          null));
                }));
    problems.throwIfAny();
    return tables;
  }

  private void checkOtherPipelines(Optional<PinnedTable> anchor, PinnedTable table) {
    Connector connector = facts.connector();
    boolean isNewPipeline =
        anchor
            .filter(
                found ->
                    found.metadata().properties().containsKey(Ledger.key(destination.pipelineId())))
            .isEmpty();
    if (connector != null && isNewPipeline) {
      catalog.run(() -> new OtherPipelines(destination, catalog, connector).check(table));
    }
  }

  private Map<String, TablePlan> planTables(Optional<PinnedTable> anchor, Origin origin) {
    Connector connector = facts.connector();
    Set<String> names = new LinkedHashSet<>(knownTables(destination, anchor));
    boolean isRouted = destination instanceof Destination.Routed;
    Map<String, InferredColumns> inferred = new LinkedHashMap<>();
    for (String target : destination.targets()) {
      boolean isFirstStart =
          isRouted
              ? names.isEmpty()
              : catalog
                  .find(target)
                  .filter(table -> !table.table().schema().columns().isEmpty())
                  .isEmpty();
      if (connector != null
          && isFirstStart
          && settings.mappingOf(target) == null
          && !(settings.queryOf(target) instanceof Aggregation)) {
        inferred.putAll(FirstRecords.infer(target, settings, connector, sample(origin), codecs));
      }
    }
    names.addAll(inferred.keySet());

    Problems problems = new Problems();
    Map<String, TablePlan> tables = new LinkedHashMap<>();
    for (String name : names) {
      Optional<PinnedTable> existing =
          name.equals(destination.anchor()) ? anchor : catalog.find(name);
      existing.ifPresent(table -> checkOtherPipelines(anchor, table));
      // A routed table that was dropped matters only if more records come for it.
      if (existing.isPresent() || !isRouted || inferred.containsKey(name)) {
        problems.check(
            () -> tables.put(name, planTable(name, existing.orElse(null), inferred.get(name))));
      }
    }
    problems.check(() -> checkEventTime(tables));
    problems.throwIfAny();
    return tables;
  }

  private List<Chunk> sample(Origin origin) {
    if (sample == null) {
      // A routed input has many tables to find records for.
      int records = (destination instanceof Destination.Routed ? 50 : 1) * InferredColumns.RECORDS;
      Connector connector = facts.connector();
      sample = connector == null ? List.of() : Sampler.sample(connector, origin, records, codecs);
    }
    return sample;
  }

  /** Among tables with no query, it is enough that one has the column. */
  private void checkEventTime(Map<String, TablePlan> tables) {
    EventTime eventTime = settings.commit().eventTime();
    if (eventTime == null) {
      return;
    }
    BadOptionException first = null;
    for (Map.Entry<String, TablePlan> table : tables.entrySet()) {
      Schema schema = table.getValue().table().schema();
      try {
        if (!schema.columns().isEmpty() && settings.queryOf(table.getKey()) == null) {
          TimeColumn.find(table.getKey(), schema, eventTime.column());
          return;
        }
      } catch (BadOptionException e) {
        first = requireNonNullElse(first, e);
      }
    }
    if (first != null) {
      throw first;
    }
  }

  private TablePlan planTable(
      String name, @Nullable PinnedTable existing, @Nullable InferredColumns inferred) {
    TableRules rules = settings.rules().of(name);
    if (existing != null) {
      rules.checkAgainst(existing);
      Updates.checkReplays(existing, settings.commit().onTableLoss());
    }
    ParquetFiles.check(name, existing == null ? null : existing.table(), rules.properties());
    QueryLaunch query = queries.get(destination.targetOf(name));
    Mapping mapping = settings.mappingOf(name);
    InputFacts given = mapping == null ? facts : new InputFacts.Rows(mapping.columns());
    boolean hasAllColumns = given.hasAllColumns() || settings.queryOf(name) instanceof Aggregation;
    checkKeyIsKnown(name, rules, existing);
    Consumer<Draft> input =
        draft -> {
          if (inferred != null) {
            inferred.describe(draft);
            FirstRecords.refuseAmbiguousDates(name, draft);
          }
          boolean mayAdd = draft.isFirst() || rules.changes() == SchemaChanges.EVOLVE;
          if (query != null && mayAdd) {
            QueryLaunch.describe(query.query(), facts, draft);
          } else if (query == null && (mayAdd || !hasAllColumns)) {
            draft.offer(given.columns());
            draft.suggestKey(given.key());
          }
        };
    try {
      TableRules.Planned planned =
          existing != null ? rules.plan(existing, input) : rules.plan(name, input);
      Optional.ofNullable(query).ifPresent(sql -> sql.checkColumns(name, planned.schema()));
      return new TablePlan(existing != null, planned, input);
    } catch (Layout.MissingColumnException perhapsInFirstRecords) {
      if (inferred != null || hasAllColumns) {
        throw perhapsInFirstRecords;
      }
      return new TablePlan(existing != null, TableRules.Planned.NO_COLUMNS, null);
    }
  }

  private void checkInput() {
    destination.targets().stream()
        .map(settings::mappingOf)
        .filter(Objects::nonNull)
        .forEach(this::checkMapping);
    if (!(facts instanceof InputFacts.Rows || facts instanceof InputFacts.Rejects)) {
      codecs.check(!(facts instanceof InputFacts.Messages));
    }
    Optional.ofNullable(facts.connector()).ifPresent(Connector::check);
    if (facts instanceof InputFacts.Database database) {
      if (destination instanceof Destination.Listed) {
        throw new BadOptionException(
            "Cannot mirror a database to a list of tables. Give --table a pattern, such as"
                + " db.{table}, and fill the list from a mirror with iceberg-to-iceberg.");
      }
      definitions = database.connector().definitions();
    }
    if (destination instanceof Destination.Routed) {
      new Router(destination, false).check(facts.namesTopics());
      settings
          .allRules()
          .forEach(rules -> ParquetFiles.check(destination.table(), null, rules.properties()));
    }
  }

  private void checkMapping(Mapping mapping) {
    if (settings.format().format() == Format.DEBEZIUM || !facts.key().isEmpty()) {
      throw mapping.refusalOfChanges();
    }
    if (facts instanceof InputFacts.TableRows) {
      mapping.checkSource(facts.columns());
    }
    mapping
        .columns()
        .fields()
        .forEach(column -> ReservedNames.check("the mapper's schema", column.name()));
  }

  private void checkKeyIsKnown(String name, TableRules rules, @Nullable PinnedTable existing) {
    boolean isChanges = settings.format().format() == Format.DEBEZIUM;
    // A change in a message brings its own key, and so may a reject.
    boolean bringsKey =
        facts instanceof InputFacts.Rejects
            || (isChanges && !(facts instanceof InputFacts.Files))
            || !facts.key().isEmpty();
    if (!bringsKey) {
      Schema schema =
          existing != null
              ? existing.table().schema()
              : DeclaredTypes.parse(rules.declared().schemaJson());
      rules.writeMode().requireKey(name, schema, isChanges);
    }
  }
}
