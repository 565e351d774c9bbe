package dev.calve.internal.table;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.TablePattern;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The names that a catalog will not have. Some of a pipeline's tables and properties are made only
 * after hours, so all are checked before it starts.
 */
public final class NameRules {
  private static final Pattern HIVE = Pattern.compile("\\w{1,128}\\.\\w{1,128}");
  private static final Pattern GLUE = Pattern.compile("[a-z0-9_]{1,252}\\.[a-z0-9_]{1,255}");
  private static final Pattern NESSIE = Pattern.compile(".*\\.[^.@]+");

  /** Of the 256 characters in a metastore's key, Calve's prefixes and suffixes take the rest. */
  private static final int LONGEST_HIVE_KEY = 200;

  private NameRules() {}

  public static void check(Destination to) {
    CatalogSpec catalog = to.catalog();
    Nessie.checkHasNoBranch(catalog);
    switch (CatalogKind.of(catalog.properties())) {
      case HIVE -> {
        require(to, HIVE, "Hive takes DATABASE.NAME, each of up to 128 letters, digits and '_'");
        checkHiveKeys(to);
      }
      case GLUE -> {
        if (!Boolean.parseBoolean(catalog.properties().get("glue.skip-name-validation"))) {
          require(
              to,
              GLUE,
              "Glue takes DATABASE.NAME, of up to 252 and 255 lower-case letters, digits and '_'");
        }
      }
      case NESSIE ->
          require(
              to,
              NESSIE,
              "Nessie takes '@' for a reference, which belongs under \"ref\" in"
                  + " --catalogProperties");
      case REST, JDBC, HADOOP, OTHER -> {}
    }
  }

  private static void require(Destination to, Pattern allowed, String rule) {
    for (String name :
        Stream.concat(to.targets().stream(), Stream.of(to.rejectsTable(), to.archiveTable()))
            .toList()) {
      String example =
          TablePattern.isPattern(name) ? TablePattern.parse(name).fill(any -> "x") : name;
      if (example == null || !allowed.matcher(example).matches()) {
        throw new BadOptionException(
            "Cannot have a table named '%s': %s. Choose another %s."
                .formatted(
                    name, rule, name.startsWith(to.rejectsTable()) ? "--rejectsTable" : "--table"));
      }
    }
  }

  private static void checkHiveKeys(Destination to) {
    String branch = to.catalog().branch();
    int length =
        to.anchor().length() + to.pipelineId().length() + (branch == null ? 0 : branch.length());
    if (length > LONGEST_HIVE_KEY) {
      throw new BadOptionException(
          ("Cannot write to %s in Hive: its name, the pipeline's id and the branch make the keys of"
                  + " its properties, and have %d characters where %d fit. Give a shorter"
                  + " --pipelineId.")
              .formatted(to.anchor(), length, LONGEST_HIVE_KEY));
    }
  }
}
