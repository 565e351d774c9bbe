package dev.calve.internal.source.cdc;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.config.Problems;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import org.apache.iceberg.util.PropertyUtil;

/**
 * The settings of {@code --debeziumProperties}. Those for columns and for the driver have the names
 * and the effects that they have in Debezium. Any other is refused, with what takes its place.
 */
public record SourceProperties(Map<String, String> all) implements Serializable {
  public static final SourceProperties NONE = new SourceProperties(Map.of());

  private static final String DRIVER = "database.";
  private static final List<Map.Entry<String, String>> REPLACED =
      List.of(
          Map.entry("(table|schema|database)\\.(in|ex)clude\\.list", "Use --sourceTables."),
          Map.entry("database\\.(hostname|port|dbname)", "Use --sourceUrl."),
          Map.entry("database\\.server\\.id", "Calve picks its own id as a replica. Leave it out."),
          Map.entry("slot\\..*", "Use --slotName."),
          Map.entry("publication\\..*", "Use --publicationName."),
          Map.entry("message\\.key\\.columns", "Use --primaryKey."),
          Map.entry("heartbeat\\..*", "Use --heartbeatInterval."),
          Map.entry("snapshot\\.max\\.threads", "Use --parallelism."),
          Map.entry("snapshot\\.select\\.statement.*", "Leave rows out with --sql."),
          Map.entry(
              "(snapshot\\.mode|signal\\.|incremental\\.).*",
              "To copy a table again, run calve resync."),
          Map.entry(
              ".*\\.(handling|precision)\\.mode|converters|money\\..*|include\\.unknown\\.datatypes",
              "Leave it out: columns keep the types that they have, and --columnTypes gives them"
                  + " others."));

  public SourceProperties {
    all = Map.copyOf(all);
    Problems problems = new Problems();
    for (String name : new TreeSet<>(all.keySet())) {
      String value = requireNonNull(all.get(name));
      if (ColumnRules.takes(name)) {
        problems.check(() -> ColumnRules.check(name, value));
      } else {
        replacement(name)
            .ifPresent(
                remedy ->
                    problems.add(
                        "Cannot use %s in --debeziumProperties: Calve reads the database itself, and has no such setting. %s"
                            .formatted(
                                name.replaceFirst("(?s)\\.salt\\..*", ".salt.***"), remedy)));
      }
    }
    problems.throwIfAny();
  }

  Map<String, String> ofDriver() {
    return PropertyUtil.propertiesWithPrefix(all, DRIVER);
  }

  ColumnRules columnRules() {
    return new ColumnRules(all);
  }

  /** A salt is part of a name. */
  @Override
  public String toString() {
    return all.size() + " properties";
  }

  private static Optional<String> replacement(String name) {
    return REPLACED.stream()
        .filter(each -> name.matches(each.getKey()))
        .map(Map.Entry::getValue)
        .findFirst()
        .or(() -> name.startsWith(DRIVER) ? Optional.empty() : Optional.of("Leave it out."));
  }
}
