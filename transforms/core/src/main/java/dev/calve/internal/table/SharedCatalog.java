package dev.calve.internal.table;

import dev.calve.internal.config.Causes;
import dev.calve.internal.config.Retry;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.commons.io.IOUtils;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A claim on the one connection that all steps in a process share for a catalog. */
public final class SharedCatalog implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SharedCatalog.class);
  private static final Map<CatalogSpec, Connection> CONNECTIONS = new HashMap<>();
  private static final Map<Catalog, String> ADDRESSES =
      Collections.synchronizedMap(new WeakHashMap<>());

  /** What is known of the tables, for each catalog that a connection has open. */
  private static final Map<Catalog, Map<String, LastSeen>> SEEN = new ConcurrentHashMap<>();

  /** The least time between two new connections, for credentials that stay wrong. */
  private static final Duration PAUSE = Duration.ofSeconds(30);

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

  /** What all the steps of this process share under a key, until the last claim is closed. */
  public <T extends Closeable> T share(Object key, Class<T> type, Supplier<T> make) {
    return type.cast(connection.shared.computeIfAbsent(key, any -> make.get()));
  }

  CurrentTable.Copy copyOf(String table) {
    return connection.tables.computeIfAbsent(
        table,
        name ->
            new CurrentTable.Copy(
                new TableHandle(this::get, name),
                connection.seen.computeIfAbsent(name, any -> new LastSeen())));
  }

  /** By table. Nothing is shared for a catalog that was opened in another way. */
  static Map<String, LastSeen> seenIn(Catalog catalog) {
    return SEEN.getOrDefault(catalog, new HashMap<>());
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

  /**
   * Has the next use connect anew, if this is still the connection. Iceberg's client stops renewing
   * its token for good after one failure, and never reads a secret again.
   */
  static void signInAgain(Catalog refused) {
    List<Connection> all;
    synchronized (CONNECTIONS) {
      all = List.copyOf(CONNECTIONS.values());
    }
    all.forEach(connection -> connection.retire(BranchCatalog.whole(refused)));
  }

  /** A catalog's address, which identifies it, as many catalogs have the default name. */
  static String addressOf(Catalog catalog) {
    return ADDRESSES.getOrDefault(BranchCatalog.whole(catalog), "");
  }

  /** A URI's credentials and parameters are left out, as they change. */
  private static String address(CatalogSpec spec) {
    Map<String, String> properties = spec.properties();
    return String.join(
        " ",
        spec.name(),
        properties.getOrDefault("glue.id", ""),
        properties.getOrDefault("client.region", ""),
        properties.getOrDefault("uri", "").replaceAll("(?<=//)[^/]*@|/*([?;].*)?$", ""),
        properties.getOrDefault("warehouse", "").replaceFirst("/+$", ""));
  }

  static void close(@Nullable Catalog catalog) {
    if (catalog != null) {
      SEEN.remove(catalog);
    }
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
    private final Map<String, LastSeen> seen = new ConcurrentHashMap<>();
    private final Map<Object, Closeable> shared = new ConcurrentHashMap<>();
    private int claims;
    private volatile @Nullable Catalog catalog;

    /** Closing a catalog closes its tables' FileIOs, which writers may still be using. */
    private final Deque<Retired> retired = new ArrayDeque<>();

    synchronized Catalog catalog(CatalogSpec spec) {
      Catalog current = catalog;
      if (current == null) {
        current = spec.connect();
        ADDRESSES.put(BranchCatalog.whole(current), address(spec));
        SEEN.put(current, seen);
        catalog = current;
      }
      return current;
    }

    @SuppressWarnings("ReferenceEquality")
    void retire(Catalog refused) {
      // Not under the lock, which another catalog's connection may hold for as long as it is down.
      Catalog current = catalog;
      if (current != null && BranchCatalog.whole(current) == refused) {
        retireIfDue(current);
      }
    }

    @SuppressWarnings("ReferenceEquality")
    private synchronized void retireIfDue(Catalog current) {
      if (catalog != current || (!retired.isEmpty() && !retired.getLast().isOlderThan(PAUSE))) {
        return;
      }
      while (!retired.isEmpty() && retired.getFirst().isOlderThan(Retry.OUTAGE)) {
        SharedCatalog.close(retired.removeFirst().catalog());
      }
      retired.add(new Retired(current, System.nanoTime()));
      catalog = null;
    }

    synchronized void close() {
      shared.values().forEach(IOUtils::closeQuietly);
      SharedCatalog.close(catalog);
      retired.forEach(old -> SharedCatalog.close(old.catalog()));
    }
  }

  private record Retired(Catalog catalog, long at) {
    boolean isOlderThan(Duration age) {
      return System.nanoTime() - at > age.toNanos();
    }
  }
}
