package dev.calve.internal.table;

import static java.util.Objects.requireNonNullElse;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Causes;
import dev.calve.internal.config.Secrets;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.apache.beam.sdk.io.iceberg.IcebergCatalogConfig;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/** How to reach a catalog. Placeholders for secrets are still unexpanded. */
public record CatalogSpec(
    String name,
    Map<String, String> properties,
    Map<String, String> hadoop,
    @Nullable String branch)
    implements Serializable {
  public static final String DEFAULT_NAME = "calve";
  static final String SQLITE = "jdbc:sqlite:";

  public CatalogSpec {
    properties = Map.copyOf(properties);
    hadoop = Map.copyOf(hadoop);
  }

  public CatalogSpec(String name, Map<String, String> properties, Map<String, String> hadoop) {
    this(name, properties, hadoop, null);
  }

  /** The same catalog, whose tables show this branch as their main. Null is main itself. */
  public CatalogSpec onBranch(@Nullable String other) {
    return new CatalogSpec(
        name, properties, hadoop, other == null ? null : new Branch(other).name());
  }

  public static CatalogSpec of(IcebergCatalogConfig config) {
    return new CatalogSpec(
        requireNonNullElse(config.getCatalogName(), DEFAULT_NAME),
        requireNonNullElse(config.getCatalogProperties(), Map.of()),
        requireNonNullElse(config.getConfigProperties(), Map.of()));
  }

  /** A JDBC catalog on SQLite that lives, with its tables, in one folder. */
  public static CatalogSpec local(Path folder) {
    Path root = folder.toAbsolutePath().normalize();
    if (root.toString().chars().anyMatch(c -> c == '?' || c == '#')) {
      throw new BadOptionException(
          "Cannot use " + root + " as a warehouse: readers would take ? or # for part of a URL.");
    }
    return new CatalogSpec(
        DEFAULT_NAME,
        Map.of(
            "type",
            "jdbc",
            "uri",
            SQLITE + root.resolve("catalog.db"),
            "warehouse",
            "file://" + root,
            "io-impl",
            LocalFileIO.class.getName(),
            "jdbc.busy_timeout",
            "30000"),
        Map.of());
  }

  /** The database file, if this is a SQLite catalog, which only one machine can use. */
  public Optional<Path> sqliteFile() {
    return Optional.ofNullable(properties.get("uri"))
        .map(Secrets::expand)
        .filter(uri -> uri.startsWith(SQLITE))
        .map(uri -> Path.of(uri.substring(SQLITE.length()).replaceAll("^file:|\\?.*", "")));
  }

  /** Whether merely connecting would create the catalog. */
  public boolean isYetToBeCreated() {
    return sqliteFile().filter(Files::notExists).isPresent();
  }

  Catalog connect() {
    return branch == null ? connectWhole() : new BranchCatalog(connectWhole(), new Branch(branch));
  }

  private Catalog connectWhole() {
    Map<String, String> settings = Stores.withDefaults(Secrets.expand(properties));
    Map<String, String> forHadoop = Secrets.expand(hadoop);
    ClientSettings.complete(settings, forHadoop);
    HadoopUser.nameIfNameless();
    Configuration configuration = new Configuration();
    forHadoop.forEach(configuration::set);
    ClientSettings.check(settings, configuration);
    Path folder = sqliteFile().map(file -> file.toAbsolutePath().getParent()).orElse(null);
    if (folder != null && !Files.isDirectory(folder)) {
      try {
        Files.createDirectories(folder);
      } catch (IOException e) {
        throw new BadOptionException(
            "Cannot create the folder " + folder + ": " + Causes.describe(e), e);
      }
    }
    Catalog catalog =
        MissingClasses.explain(
            "open the catalog",
            () -> CatalogUtil.buildIcebergCatalog(name, settings, configuration));
    if (folder == null) {
      return catalog;
    }
    // Checking for its own tables leaves JdbcCatalog holding a read lock, under which no other
    // connection can write to SQLite. So that one is closed, and the next one does not check.
    SharedCatalog.close(catalog);
    settings.put("jdbc.init-catalog-tables", "false");
    return CatalogUtil.buildIcebergCatalog(name, settings, configuration);
  }

  @Override
  public String toString() {
    return "catalog " + name;
  }
}
