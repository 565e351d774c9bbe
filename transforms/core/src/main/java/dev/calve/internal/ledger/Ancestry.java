package dev.calve.internal.ledger;

import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.Stores;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/** The snapshots that a table's current one descends from, newest first. */
final class Ancestry {
  private Ancestry() {}

  /** The ancestors that have not expired. */
  static Iterable<Snapshot> of(TableMetadata metadata) {
    Snapshot head = metadata.currentSnapshot();
    return head == null
        ? List.of()
        : SnapshotUtil.ancestorsOf(head.snapshotId(), metadata::snapshot);
  }

  /**
   * The ancestors down to a mark, expired ones too as far as the table's earlier metadata files
   * have them. Without these, an expiry would hide a rollback.
   */
  static List<Snapshot> reaching(PinnedTable table, Ledger.SnapshotMark mark) {
    List<Snapshot> ancestors = new ArrayList<>();
    of(table.metadata()).forEach(ancestors::add);
    while (!ancestors.isEmpty()) {
      Snapshot oldest = ancestors.get(ancestors.size() - 1);
      Long parent = oldest.parentId();
      if (parent == null || parent == mark.id() || oldest.sequenceNumber() <= mark.sequence()) {
        break;
      }
      TableMetadata earlier = before(table, oldest);
      if (earlier == null || earlier.snapshot(parent) == null) {
        break;
      }
      SnapshotUtil.ancestorsOf(parent, earlier::snapshot).forEach(ancestors::add);
    }
    return ancestors;
  }

  /** The metadata on top of which a snapshot was made, which has its parent. */
  private static @Nullable TableMetadata before(PinnedTable table, Snapshot snapshot) {
    String location = null;
    for (TableMetadata.MetadataLogEntry entry : table.metadata().previousFiles()) {
      if (entry.timestampMillis() <= snapshot.timestampMillis()) {
        location = entry.file();
      }
    }
    return location == null || !Stores.exists(table.table(), location)
        ? null
        : TableMetadataParser.read(table.table().io(), location);
  }
}
