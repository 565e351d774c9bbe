package dev.calve.internal.source.iceberg;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.batch.RowKey;
import dev.calve.internal.datafile.rows.StoredRows;
import dev.calve.internal.table.Replacements;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;
import org.roaringbitmap.RoaringBitmap;

/**
 * Tells a delete from an update. An engine that copies on write does both by removing files and
 * adding others, and only the rows themselves show which it was.
 */
final class CopiedRows {
  /** The hashes of so many removed rows are held at once. More take several passes. */
  private static final long ROWS_PER_PASS =
      Math.min(1 << 26, Runtime.getRuntime().maxMemory() / 256);

  private CopiedRows() {}

  /** Whether each added row equals a removed one of its own. */
  static boolean areAll(Table table, List<FileChange> added, List<FileChange> removed)
      throws IOException {
    if (count(table, added) > count(table, removed)) {
      return false;
    }
    long passes = 1 + count(table, removed) / ROWS_PER_PASS;
    for (long pass = 0; pass < passes; pass++) {
      long own = pass;
      LongPredicate isOwn = hash -> Math.floorMod(hash, passes) == own;
      long[] copies = hashes(table, added, isOwn);
      int matched = 0;
      for (long hash : hashes(table, removed, isOwn)) {
        matched += matched < copies.length && copies[matched] == hash ? 1 : 0;
      }
      if (matched < copies.length) {
        return false;
      }
    }
    return true;
  }

  private static long count(Table table, List<FileChange> changes) {
    return changes.stream().mapToLong(change -> change.positions(table).getLongCardinality()).sum();
  }

  /** In ascending order. */
  private static long[] hashes(Table table, List<FileChange> changes, LongPredicate isWanted)
      throws IOException {
    Schema schema = Replacements.of(table).schema();
    RowKey.Encoder digest =
        new RowKey(schema.columns().stream().map(NestedField::fieldId).toList(), false, null)
            .encoder(schema.columns());
    LongStream.Builder hashes = LongStream.builder();
    for (FileChange change : changes) {
      RoaringBitmap positions = change.positions(table);
      try (StoredRows rows = new StoredRows(table, change.task(), schema, positions)) {
        for (int position : positions) {
          int row = rows.seek(position);
          long hash =
              ByteBuffer.wrap(requireNonNull(digest.encode(rows.batch(), row)).array()).getLong();
          if (isWanted.test(hash)) {
            hashes.add(hash);
          }
        }
      }
    }
    return hashes.build().sorted().toArray();
  }
}
