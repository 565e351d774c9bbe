package dev.calve.bench.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;

/** A folder with a SQLite catalog, as Calve's {@code --warehouse} lays it out. */
record Warehouse(Path directory) {
  static final TableIdentifier TABLE = TableIdentifier.of("db", "clicks");

  static final String PARTITIONED = "--partitionBy=hour(ts)";

  /** Creates the table that Calve would infer, for a peer. */
  void createTable(Schema columns, Map<String, String> properties) throws IOException {
    Files.createDirectories(directory);
    try (JdbcCatalog catalog = catalog(/* initialize= */ true)) {
      catalog.createNamespace(TABLE.namespace());
      catalog.createTable(
          TABLE, columns, PartitionSpec.builderFor(columns).hour("ts").build(), properties);
    }
  }

  /** A catalog of its own, whose table starts with this one's files. */
  Warehouse fork(Path other) throws IOException {
    Files.copy(database(), other.resolve("catalog.db"));
    return new Warehouse(other);
  }

  /** Opens the catalog once a job has made the table. */
  JdbcCatalog awaitTable(Program job) throws Exception {
    job.until("catalog", () -> Files.exists(database()));
    JdbcCatalog catalog = open();
    job.until(
        "table",
        () -> {
          try {
            return catalog.tableExists(TABLE);
          } catch (org.apache.iceberg.jdbc.UncheckedSQLException notYetInitialized) {
            return false;
          }
        });
    return catalog;
  }

  /** Opens the catalog without writing to it. The caller closes it. */
  JdbcCatalog open() {
    return catalog(/* initialize= */ false);
  }

  private JdbcCatalog catalog(boolean initialize) {
    JdbcCatalog catalog = new JdbcCatalog(null, null, initialize);
    catalog.setConf(new Configuration());
    catalog.initialize(
        "calve", Map.of("uri", "jdbc:sqlite:" + database(), "warehouse", directory.toString()));
    return catalog;
  }

  private Path database() {
    return directory.resolve("catalog.db");
  }
}
