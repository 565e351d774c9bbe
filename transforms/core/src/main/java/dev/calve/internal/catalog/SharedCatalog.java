package dev.calve.internal.catalog;

import dev.calve.internal.config.Causes;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A claim on the one connection that all steps in a process share for a catalog. */
public final class SharedCatalog implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SharedCatalog.class);
  private static final Map<CatalogSpec, Connection> CONNECTIONS = new HashMap<>();

  private final CatalogSpec spec;
  private final Connection connection;
  private boolean closed;

  public SharedCatalog(CatalogSpec spec) {
    this.spec = spec;
    synchronized (CONNECTIONS) {
      connection = CONNECTIONS.computeIfAbsent(spec, unused -> new Connection());
      connection.claims++;
    }
  }

  /** Connects on first use, so that a step can start while the catalog is down. */
  public Catalog get() {
    return connection.catalog(spec);
  }

  CurrentTable.Copy copyOf(String table) {
    return connection.tables.computeIfAbsent(
        table, name -> new CurrentTable.Copy(new TableHandle(this::get, name)));
  }

  @Override
  public void close() {
    synchronized (CONNECTIONS) {
      boolean last = !closed && --connection.claims == 0;
      closed = true;
      if (!last) {
        return;
      }
      CONNECTIONS.remove(spec);
    }
    connection.close();
  }

  static void close(@Nullable Catalog catalog) {
    if (catalog instanceof Closeable closeable) {
      try {
        closeable.close();
      } catch (IOException e) {
        LOG.warn("Cannot close the catalog: {}", Causes.describe(e));
      }
    }
  }

  private static final class Connection {
    private final Map<String, CurrentTable.Copy> tables = new ConcurrentHashMap<>();
    private int claims;
    private @Nullable Catalog catalog;

    synchronized Catalog catalog(CatalogSpec spec) {
      if (catalog == null) {
        catalog = spec.connect();
      }
      return catalog;
    }

    synchronized void close() {
      SharedCatalog.close(catalog);
    }
  }
}
