package dev.calve.internal.ledger;

import dev.calve.internal.config.RefusedException;
import dev.calve.internal.config.StoredJson;
import dev.calve.internal.table.Destination;
import dev.calve.internal.table.PinnedTable;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.util.PropertyUtil;

/**
 * The tables that a pipeline routes to or lists, kept in a property of its anchor. A table is
 * listed before its first row is written, so that it is noticed if the table is later dropped or
 * re-created.
 *
 * @param uuids by the table's name
 */
public record RoutedTables(SortedMap<String, String> uuids) {
  private static final int VERSION = 1;

  public static String key(String pipelineId) {
    return "calve.tables." + pipelineId;
  }

  public static RoutedTables read(PinnedTable anchor, String pipelineId) {
    String json = anchor.metadata().properties().get(key(pipelineId));
    return json == null
        ? new RoutedTables(new TreeMap<>())
        : StoredJson.read(
            "the list of tables in " + anchor.name(), VERSION, RoutedTables.class, json);
  }

  /** Whether a pipeline had tables and has none left, so that its ledger will never move again. */
  public static boolean areGone(PinnedTable anchor, String pipelineId) {
    return anchor.metadata().properties().containsKey(key(pipelineId))
        && read(anchor, pipelineId).uuids.isEmpty();
  }

  /** For a job that finds its listed tables other than it left them at its launch. */
  public static RefusedException changed(String tables) {
    return new RefusedException(
        "Cannot go on writing to %s: a table of the job was dropped, or another launch has changed their list. Start the job again, unless that one has replaced it."
            .formatted(tables));
  }

  /** The pipelines that have a list in this anchor. */
  public static Set<String> pipelines(PinnedTable anchor) {
    return PropertyUtil.propertiesWithPrefix(anchor.metadata().properties(), key("")).keySet();
  }

  public RoutedTables only(Predicate<String> names) {
    SortedMap<String, String> some = new TreeMap<>(uuids);
    some.keySet().removeIf(names.negate());
    return new RoutedTables(some);
  }

  public RoutedTables and(RoutedTables others) {
    SortedMap<String, String> all = new TreeMap<>(uuids);
    all.putAll(others.uuids);
    return new RoutedTables(all);
  }

  public void add(PinnedTable anchor, String pipelineId, Map<String, String> more) {
    RoutedTables all = and(new RoutedTables(new TreeMap<>(more)));
    if (!all.equals(this)) {
      store(anchor, anchor.table().newAppend(), Map.of(pipelineId, all));
    }
  }

  /** Sets some pipelines' lists. It takes a snapshot, so that a racing change is noticed. */
  public static void store(
      PinnedTable anchor, SnapshotUpdate<?> update, Map<String, RoutedTables> byPipeline) {
    Map<String, String> properties = new HashMap<>();
    byPipeline.forEach((id, tables) -> properties.put(key(id), StoredJson.write(VERSION, tables)));
    anchor.commit(update, snapshot -> properties);
  }

  /** The names of all of a destination's tables, of which some may not exist. */
  public static Set<String> all(PinnedTable anchor, Destination to) {
    Set<String> names =
        new LinkedHashSet<>(List.of(to.anchor(), to.rejectsTable(), to.archiveTable()));
    if (to instanceof Destination.Many) {
      Ledger.pipelines(anchor.table().properties()).stream()
          .flatMap(id -> read(anchor, id).uuids().keySet().stream())
          .filter(to::includes)
          .forEach(names::add);
    }
    return names;
  }
}
