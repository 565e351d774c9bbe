package dev.calve.internal.source.iceberg;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.batch.KeyBytes;
import dev.calve.internal.batch.RowKey;
import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.column.LongColumn;
import dev.calve.internal.column.StructColumn;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.datafile.Sorter;
import dev.calve.internal.datafile.rows.StoredRows;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.SnapshotUtil;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the rows that a snapshot has only copied. An engine that copies on write removes files and
 * adds others, and only the rows themselves show which of them changed. Passing the others on as a
 * delete and an insert would bring back those that the target has since trimmed or deleted.
 */
final class CopiedRows {
  private static final Schema NO_COLUMNS = new Schema();

  private final List<FileChange> changes;
  private final List<RoaringBitmap> copied;

  /**
   * The digest of the rows at hand, and the places of the removed ones that are yet to find a copy.
   */
  private byte[] digest = {};

  private final LongColumn unmatched = new LongColumn();

  private CopiedRows(List<FileChange> changes) {
    this.changes = changes;
    this.copied = changes.stream().map(any -> new RoaringBitmap()).toList();
  }

  /**
   * The changes without each row of a removed file that has an equal in an added one, and without
   * that equal. Rows are compared in the snapshot's own columns, so a restart finds the same pairs.
   *
   * @param changes the removals come first
   */
  static List<FileChange> leaveOut(Table table, Snapshot snapshot, List<FileChange> changes)
      throws IOException {
    if (changes.stream()
            .filter(FileChange::isOfWholeFile)
            .map(FileChange::deletes)
            .distinct()
            .count()
        < 2) {
      return changes;
    }
    CopiedRows rows = new CopiedRows(changes);
    try (Sorter sorter = new Sorter(NO_COLUMNS, Runtime.getRuntime().maxMemory() / 16)) {
      rows.addTo(sorter, table, SnapshotUtil.schemaFor(table, snapshot.snapshotId()));
      sorter.drain((keys, none, index) -> rows.pair(keys, index));
    }
    return IntStream.range(0, changes.size())
        .mapToObj(i -> changes.get(i).without(rows.copied.get(i)))
        .toList();
  }

  /**
   * Each key is a row's digest and then its place, so equal rows come together, the removed ones
   * first.
   */
  private void addTo(Sorter sorter, Table table, Schema schema) throws IOException {
    RowKey.Encoder digests =
        new RowKey(schema.columns().stream().map(NestedField::fieldId).toList(), false, null)
            .encoder(schema.columns());
    StructColumn none = StructColumn.of(List.of());
    none.endRow();
    for (int index = 0; index < changes.size(); index++) {
      FileChange change = changes.get(index);
      if (!change.isOfWholeFile()) {
        continue;
      }
      RoaringBitmap positions = change.positions(table);
      try (StoredRows rows = new StoredRows(table, change.task(), schema, positions)) {
        for (int position : positions) {
          int row = rows.seek(position);
          KeyBytes key = requireNonNull(digests.encode(rows.batch(), row));
          key.addLong((long) index << Integer.SIZE | position);
          sorter.add(key, none, 0);
          if (sorter.spillIfFull()) {
            throw new RefusedException(
                "Cannot compare so many copied rows of %s in this heap. Give the job more, as with CALVE_JAVA_OPTS=-Xmx4g."
                    .formatted(table.name()));
          }
        }
      }
    }
  }

  private void pair(BytesColumn keys, int index) {
    int end = keys.end(index) - Long.BYTES;
    if (!Arrays.equals(digest, 0, digest.length, keys.data(), keys.start(index), end)) {
      digest = Arrays.copyOfRange(keys.data(), keys.start(index), end);
      unmatched.truncate(0);
    }
    long place = KeyBytes.longAt(keys, end);
    if (changes.get((int) (place >>> Integer.SIZE)).deletes()) {
      unmatched.add(place);
    } else if (unmatched.size() > 0) {
      markCopied(place);
      markCopied(unmatched.get(unmatched.size() - 1));
      unmatched.truncate(unmatched.size() - 1);
    }
  }

  private void markCopied(long place) {
    copied.get((int) (place >>> Integer.SIZE)).add((int) place);
  }
}
