package dev.calve.internal.write;

import static java.util.Objects.requireNonNullElseGet;

import dev.calve.internal.batch.ColumnBatch;
import dev.calve.internal.batch.Span;
import dev.calve.internal.datafile.RejectsWriter;
import dev.calve.internal.datafile.TablesWriter;
import dev.calve.internal.datafile.WriteSettings;
import dev.calve.internal.ledger.Basis;
import dev.calve.internal.ledger.Bookmark;
import dev.calve.internal.ledger.Bundle;
import dev.calve.internal.ledger.LastRead;
import dev.calve.internal.ledger.Range;
import dev.calve.internal.ledger.SourceProgress;
import dev.calve.internal.ledger.Staged;
import dev.calve.internal.ledger.StreamKind;
import dev.calve.internal.ledger.TableLoss;
import dev.calve.internal.table.CurrentTable;
import dev.calve.internal.table.Destination;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Writes the batches of one bundle: their rows to their tables, and their rejects to another. */
final class BundleWriter implements Closeable {
  private final WriteSettings settings;
  private final CurrentTable rejectsTable;
  private final String anchor;
  private final TablesWriter rows;

  private final Map<String, Range> ranges = new HashMap<>();
  private final RejectsWriter rejects;
  private final Map<String, LastRead> latest = new HashMap<>();
  private final Set<String> lookups = new HashSet<>();
  private @Nullable Span last;
  private @Nullable SourceProgress progress;
  private @Nullable Long openedAt;

  /** The part number that the next batch must have: zero unless a chunk is half written. */
  private int nextPart;

  private long inputBytes;
  private long records;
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
    this.rejects = new RejectsWriter(settings.destination(), settings::fileSize);
  }

  /** Whether the batch continues this bundle. */
  boolean takes(ColumnBatch batch) {
    Span span = batch.span();
    return nextPart > 0
        || (anchor.equals(batch.anchor())
            && (last == null || (span != null && span.follows(last))));
  }

  boolean isFull() {
    return inputBytes >= settings.commitBytes()
        || (progress != null && progress.pause() != null)
        || endsTransaction();
  }

  /** Files are shown only with a bundle that ends between two transactions, so one must do that. */
  private boolean endsTransaction() {
    return nextPart == 0
        && ranges.entrySet().stream()
            .filter(range -> StreamKind.isDatabase(range.getKey()))
            .map(Map.Entry::getValue)
            .anyMatch(
                range ->
                    Bookmark.isInsideTransaction(range.start())
                        && !Bookmark.isInsideTransaction(range.end()));
  }

  void write(ColumnBatch batch) throws IOException {
    Span span = batch.span();
    if (span != null) {
      requireWhole(batch.part() == nextPart && (nextPart == 0 || span.equals(last)));
      nextPart = batch.last() ? 0 : nextPart + 1;
      last = span;
      if (span.progress() != null) {
        progress = span.progress();
        return;
      }
      span.after().forEach((stream, end) -> ranges.putIfAbsent(stream, new Range(end, end)));
      ranges.merge(
          span.stream(), span.range(), (before, more) -> new Range(before.start(), more.end()));
    }
    if (openedAt == null && (batch.rows() != null || !batch.rejects().isEmpty())) {
      openedAt = System.currentTimeMillis();
    }
    if (settings.eventTime() != null && (batch.records() > 0 || batch.eventTime() != null)) {
      latest.merge(
          LastRead.key(span == null ? StreamKind.EPOCH.stream("") : span.stream()),
          new LastRead(batch.eventTime(), System.currentTimeMillis()),
          LastRead::merge);
    }
    records += batch.records();
    lookups.addAll(batch.lookups());
    inputBytes += batch.inputBytes();
    outdated |= !anchor.equals(batch.anchor());
    if (batch.rows() != null && !outdated && !rows.write(batch.rows())) {
      if (span == null && settings.destination() instanceof Destination.Many) {
        // Nothing is read again, so the other tables' rows must not be dropped with these.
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
      rejects.write(rejectsTable.recent(), batch.rejects());
    }
  }

  Bundle finish() throws IOException {
    requireWhole(nextPart == 0);
    List<Staged> staged = new ArrayList<>(rows.finish());
    staged.addAll(rejects.finish());
    String id = Long.toHexString(UUID.randomUUID().getLeastSignificantBits());
    // No table has an empty UUID, so a bundle that lacks some of its rows can never commit.
    return new Bundle(
        id,
        outdated ? "" : anchor,
        requireNonNullElseGet(openedAt, System::currentTimeMillis),
        ranges,
        staged,
        inputBytes,
        records,
        rejects.counts(),
        rejects.first(),
        latest,
        progress,
        Basis.of(
            settings.destination() instanceof Destination.Listed list ? list.targets() : List.of(),
            lookups));
  }

  @Override
  public void close() throws IOException {
    try (rows) {
      rejects.close();
    }
  }

  // Every runner hands on one element's outputs together and in order. If one did not, a range
  // could commit without all of its rows.
  private static void requireWhole(boolean holds) {
    if (!holds) {
      throw new IllegalStateException("Cannot write a chunk whose batches the runner has parted.");
    }
  }
}
