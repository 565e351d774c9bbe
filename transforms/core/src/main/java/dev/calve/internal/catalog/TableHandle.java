package dev.calve.internal.catalog;

import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.jspecify.annotations.Nullable;

/** A table by name, which may be dropped and re-created at any time. Not thread-safe. */
public final class TableHandle {
  /** The property that marks the tables which Calve made. */
  public static final String CREATED = "calve.created";

  private static final Duration RELOAD_AFTER = Duration.ofMinutes(2);

  private final Supplier<Catalog> catalog;
  private final TableIdentifier id;
  private @Nullable TableOperations operations;
  private long loadedAt;

  public TableHandle(Supplier<Catalog> catalog, String name) {
    this.catalog = catalog;
    this.id = TableIdentifier.parse(name);
  }

  public String name() {
    return id.toString();
  }

  /**
   * The table as it is now. It does not change, except by one commit through it.
   *
   * @throws NoSuchTableException if there is none
   */
  public PinnedTable load() {
    TableOperations known = operations;
    // Forgotten first, so that after any failure the table is looked up by name again.
    operations = null;
    // A REST catalog hands out fresh storage credentials with a load, and not with a refresh.
    if (known == null
        || System.nanoTime() - loadedAt > RELOAD_AFTER.toNanos()
        || !refreshes(known)) {
      known = ((HasTableOperations) catalog.get().loadTable(id)).operations();
      loadedAt = System.nanoTime();
    }
    PinnedTable table = new PinnedTable(known, id.toString());
    operations = known;
    return table;
  }

  public Optional<PinnedTable> find() {
    try {
      return Optional.of(load());
    } catch (NoSuchTableException | NoSuchNamespaceException absent) {
      return Optional.empty();
    }
  }

  /** Loads the table, after creating it and its namespace if it is missing. */
  public PinnedTable loadOrCreate(Schema schema, UnaryOperator<Catalog.TableBuilder> layout) {
    Optional<PinnedTable> existing = find();
    if (existing.isPresent()) {
      return existing.get();
    }
    if (BranchCatalog.whole(catalog.get()) instanceof SupportsNamespaces spaces) {
      for (int depth = 1; depth <= id.namespace().length(); depth++) {
        Namespace space = Namespace.of(Arrays.copyOf(id.namespace().levels(), depth));
        createUnless(() -> spaces.namespaceExists(space), () -> spaces.createNamespace(space));
      }
    }
    createUnless(
        () -> catalog.get().tableExists(id),
        () ->
            layout
                .apply(catalog.get().buildTable(id, schema).withProperty(CREATED, "true"))
                .create());
    return load();
  }

  // Catalogs report a lost race in many ways, so the outcome is checked instead of the error.
  private static void createUnless(BooleanSupplier exists, Runnable create) {
    try {
      if (!exists.getAsBoolean()) {
        create.run();
      }
    } catch (RuntimeException e) {
      if (!exists.getAsBoolean()) {
        throw e;
      }
    }
  }

  // A refresh parses nothing if nothing changed, but it cannot follow a re-created table.
  private static boolean refreshes(TableOperations known) {
    try {
      String uuid = known.current().uuid();
      TableMetadata fresh = known.refresh();
      return fresh != null && Objects.equals(uuid, fresh.uuid());
    } catch (IllegalStateException | NoSuchTableException recreated) {
      return false;
    }
  }
}
