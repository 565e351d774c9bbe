package dev.calve.internal.write;

import static java.util.Objects.requireNonNullElse;

import dev.calve.SchemaChanges;
import dev.calve.internal.batch.ColumnBatch;
import dev.calve.internal.batch.Span;
import dev.calve.internal.catalog.CurrentTable;
import dev.calve.internal.catalog.PinnedTable;
import dev.calve.internal.convert.Conversion;
import dev.calve.internal.convert.StructSlot;
import dev.calve.internal.ledger.Bundle;
import dev.calve.internal.ledger.Range;
import dev.calve.internal.ledger.Staged;
import dev.calve.internal.ledger.TableLoss;
import dev.calve.internal.rejects.Reject;
import dev.calve.internal.rejects.RejectsTable;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/** Writes the batches of one bundle: their rows to their tables, and their rejects to another. */
final class BundleWriter implements Closeable {
  private final WriteSettings settings;
  private final CurrentTable rejectsTable;
  private final String anchor;
  private final TablesWriter rows;
  private final long openedAt = System.currentTimeMillis();
  private final Map<String, Range> ranges = new HashMap<>();
  private final Map<String, Long> rejectCounts = new HashMap<>();
  private final List<Staged> staged = new ArrayList<>();
  private @Nullable TableWriter rejects;
  private @Nullable String firstReject;
  private @Nullable Span last;

  /** The part that the next batch must be: zero unless a chunk is half written. */
  private int nextPart;

  private long inputBytes;
  private boolean outdated;

  BundleWriter(
      WriteSettings settings,
      Function<String, CurrentTable> tables,
      CurrentTable rejectsTable,
      String anchor) {
    this.settings = settings;
    this.rejectsTable = rejectsTable;
    this.anchor = anchor;
    this.rows = new TablesWriter(settings, tables);
  }

  /** Whether the batch continues this bundle. */
  boolean takes(ColumnBatch batch) {
    Span span = batch.span();
    return nextPart > 0
        || (anchor.equals(batch.anchor())
            && (last == null || (span != null && span.follows(last))));
  }

  boolean isFull() {
    return inputBytes >= settings.commitBytes();
  }

  void write(ColumnBatch batch) throws IOException {
    Span span = batch.span();
    if (span != null) {
      requireWhole(batch.part() == nextPart && (nextPart == 0 || span.equals(last)));
      nextPart = batch.last() ? 0 : nextPart + 1;
      last = span;
      ranges.merge(
          span.stream(), span.range(), (before, more) -> new Range(before.start(), more.end()));
    }
    inputBytes += batch.inputBytes();
    outdated |= !anchor.equals(batch.anchor());
    if (batch.rows() != null && !outdated && !rows.write(batch.rows())) {
      if (span == null && settings.destination().isRouted()) {
        // Nothing is read again, so the other tables' rows must not fall with these.
        TableLoss.report(
            settings.onTableLoss(),
            batch.rows().table(),
            TableLoss.DROPPED_IN_FLIGHT,
            "Restore it.");
      } else {
        outdated = true;
      }
    }
    if (!batch.rejects().isEmpty()) {
      writeRejects(batch.rejects());
    }
  }

  Bundle finish() throws IOException {
    requireWhole(nextPart == 0);
    staged.addAll(0, rows.finish());
    if (rejects != null) {
      staged.add(rejects.finish());
      rejects = null;
    }
    String id = Long.toHexString(UUID.randomUUID().getLeastSignificantBits());
    // No table has an empty UUID, so a bundle that lacks some of its rows can never commit.
    return new Bundle(
        id,
        outdated ? "" : anchor,
        openedAt,
        ranges,
        staged,
        inputBytes,
        rejectCounts,
        firstReject);
  }

  @Override
  public void close() throws IOException {
    try (rows) {
      if (rejects != null) {
        rejects.close();
      }
    }
  }

  // Every runner hands on one element's outputs together and in order. If one did not, a range
  // could commit without all of its rows.
  private static void requireWhole(boolean holds) {
    if (!holds) {
      throw new IllegalStateException("Cannot write a chunk whose batches the runner has parted.");
    }
  }

  private void writeRejects(List<Reject> batch) throws IOException {
    PinnedTable table = rejectsTable.recent();
    Schema schema = table.table().schema();
    if (rejects != null && !rejects.takes(table.uuid(), schema)) {
      staged.add(rejects.finish());
      rejects = null;
    }
    if (rejects == null) {
      rejects =
          new TableWriter(
              table, schema, settings.fileSize(table.table()), TablesWriter.LEAST_MEMORY);
    }
    StructSlot row = StructSlot.forRows(schema, new Conversion(SchemaChanges.REJECT));
    for (Reject reject : batch) {
      row.put(RejectsTable.values(reject, settings.destination()));
      rejectCounts.merge(reject.reason().code(), 1L, Long::sum);
    }
    firstReject = requireNonNullElse(firstReject, batch.get(0).message());
    rejects.write(row.rows());
  }
}
