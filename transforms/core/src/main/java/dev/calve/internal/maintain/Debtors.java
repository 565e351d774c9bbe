package dev.calve.internal.maintain;

import dev.calve.internal.config.RefusedException;
import dev.calve.internal.ledger.OwedFiles;
import dev.calve.internal.ledger.Receipt;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.TableHandle;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a staged file is among the {@link OwedFiles} that other tables have promised to
 * this one. If a debtor cannot be found or read, every staged file may be.
 */
final class Debtors implements Predicate<String> {
  private final Supplier<Catalog> catalog;
  private final PinnedTable table;
  private final List<String> known;

  private @Nullable Set<String> promised;
  private boolean isInDoubt;

  /**
   * It looks at the {@code known} tables, at those that have paid this one before, and at its
   * namespace.
   */
  Debtors(Supplier<Catalog> catalog, PinnedTable table, List<String> known) {
    this.catalog = catalog;
    this.table = table;
    this.known = known;
  }

  @Override
  public boolean test(String name) {
    // Only a crash leaves an old staged file, so the tables are seldom loaded.
    promised = promised != null ? promised : load();
    return isInDoubt || promised.contains(name);
  }

  private Set<String> load() {
    Set<String> missingNames = Receipt.namedDebtors(table);
    // A routed table's receipt knows its debtor only by its UUID.
    Set<String> missingUuids = new HashSet<>();
    for (String id : Receipt.pipelines(table.table().properties())) {
      missingUuids.add(Receipt.read(table, Receipt.PAID_PREFIX + id).orElseThrow().debtor());
    }
    Set<String> names = new HashSet<>(known);
    names.addAll(missingNames);
    catalog
        .get()
        .listTables(TableIdentifier.parse(table.name()).namespace())
        .forEach(id -> names.add(id.toString()));
    Set<String> found = new HashSet<>();
    for (String name : names) {
      PinnedTable other = new TableHandle(catalog, name).find().orElse(null);
      if (other == null) {
        continue;
      }
      missingNames.remove(name);
      missingUuids.remove(other.uuid());
      try {
        OwedFiles.promisedBy(other).forEach(location -> found.add(Reachable.nameOf(location)));
      } catch (RefusedException damagedOrNewer) {
        isInDoubt = true;
      }
    }
    isInDoubt |= !missingNames.isEmpty() || !missingUuids.isEmpty();
    return found;
  }
}
