package dev.calve.internal.pipeline;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.calve.internal.commit.Committer;
import dev.calve.internal.config.Problems;
import dev.calve.internal.config.Retry;
import dev.calve.internal.decode.RoutedTableSetup;
import dev.calve.internal.ledger.Origin;
import dev.calve.internal.schema.DeclaredTypes;
import dev.calve.internal.schema.Draft;
import dev.calve.internal.schema.TableRules;
import dev.calve.internal.schema.query.Aggregation;
import dev.calve.internal.table.Destination;
import dev.calve.internal.table.TableHandle;
import dev.calve.option.Format;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What happens before a job starts: a {@link LaunchPlan} is made, and only then applied. */
public final class Launch {
  private static final Logger LOG = LoggerFactory.getLogger(Launch.class);

  /**
   * What a job starts with.
   *
   * @param settings with their query planned
   * @param origin where the pipeline began
   */
  public record Prepared(SinkSettings settings, Origin origin) {}

  private Launch() {}

  /** Checks everything, writes nothing, and says what the tables would look like. */
  public static String dryRun(SinkSettings settings, InputFacts facts) {
    try (LaunchCatalog catalog = new LaunchCatalog(settings.destination())) {
      return LaunchPlanner.plan(settings, facts, catalog).describe();
    }
  }

  /** Checks everything, writes nothing, and returns the settings with their query planned. */
  public static SinkSettings plan(SinkSettings settings, InputFacts facts) {
    try (LaunchCatalog catalog = new LaunchCatalog(settings.destination())) {
      return LaunchPlanner.plan(settings, facts, catalog).settings();
    }
  }

  /** Checks everything, and then creates or changes the tables. */
  public static Prepared prepare(SinkSettings settings, InputFacts facts) {
    Destination to = settings.destination();
    try (LaunchCatalog catalog = new LaunchCatalog(to)) {
      // First, as the plan would take a renamed column for a new one.
      ChainLaunch.ifChain(facts, to, catalog, chain -> chain.followRenames(settings));
      LaunchPlan plan = LaunchPlanner.plan(settings, facts, catalog);
      if (facts instanceof InputFacts.Database) {
        makeMirrors(plan, catalog);
      } else {
        makeTables(plan, catalog);
      }
      catalog.run(() -> DroppedBranch.forget(catalog.get(), to));
      try (Committer committer = catalog.committer(plan.settings().commit())) {
        Origin origin = committer.start(plan::origin);
        Optional.ofNullable(plan.resumption()).ifPresent(positions -> positions.commit(committer));
        committer.finishReplay();
        ChainLaunch.ifChain(facts, to, catalog, ChainLaunch::store);
        Optional.ofNullable(plan.query()).ifPresent(query -> catalog.onAnchor(query::store));
        return new Prepared(plan.settings(), origin);
      }
    }
  }

  /** Whether records may replace others, so that their order matters. */
  public static boolean hasKeys(SinkSettings settings) {
    if (settings.query() instanceof Aggregation) {
      return false;
    }
    if (settings.format().format() == Format.DEBEZIUM
        || settings
            .allRules()
            .anyMatch(
                rules ->
                    rules
                        .writeMode()
                        .resolve(DeclaredTypes.parse(rules.declared().schemaJson()), false)
                        .needsOrder())) {
      return true;
    }
    Destination to = settings.destination();
    try (LaunchCatalog catalog = new LaunchCatalog(to)) {
      return LaunchPlanner.knownTables(to, catalog.find(to.anchor())).stream()
          .flatMap(name -> catalog.find(name).stream())
          .anyMatch(table -> !table.table().schema().identifierFieldIds().isEmpty());
    }
  }

  private static void makeMirrors(LaunchPlan plan, LaunchCatalog catalog) {
    SinkSettings settings = plan.settings();
    Destination to = settings.destination();
    Map<String, RoutedTableSetup.Preparation> tables = new LinkedHashMap<>();
    plan.tables()
        .forEach(
            (name, table) ->
                tables.put(name, (rules, handle) -> rules.prepareMirror(handle, table.table())));
    if (to instanceof Destination.Single) {
      tables.forEach(
          (name, table) ->
              catalog.call(() -> table.run(settings.rules().common(), catalog.handle(name))));
      return;
    }
    Problems problems = new Problems();
    new RoutedTableSetup(
            catalog, to, settings.rules(), settings.commit().onTableLoss(), Retry.LAUNCH)
        .setUp(tables)
        .values()
        .forEach(problems::add);
    problems.throwIfAny();
  }

  private static void makeTables(LaunchPlan plan, LaunchCatalog catalog) {
    SinkSettings settings = plan.settings();
    Destination to = settings.destination();
    if (to instanceof Destination.Single) {
      LaunchPlan.TablePlan only = requireNonNull(plan.tables().get(to.table()));
      TableRules rules = settings.rules().common();
      TableHandle table = catalog.handle(to.table());
      Consumer<Draft> input = only.input();
      catalog.call(
          () ->
              input == null
                  ? rules.prepareWithoutColumns(table)
                  : rules.prepare(table, only::table, input));
      return;
    }
    Map<String, RoutedTableSetup.Preparation> tables = new LinkedHashMap<>();
    plan.tables()
        .forEach(
            (name, table) ->
                tables.put(
                    name,
                    RoutedTableSetup.Preparation.withColumns(
                        requireNonNullElse(table.input(), draft -> {}))));
    new RoutedTableSetup(
            catalog, to, settings.rules(), settings.commit().onTableLoss(), Retry.LAUNCH)
        .setUp(tables)
        .forEach((name, why) -> LOG.warn("The records for {} will be rejected. {}", name, why));
  }
}
