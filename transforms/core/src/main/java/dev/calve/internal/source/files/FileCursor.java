package dev.calve.internal.source.files;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.calve.internal.format.text.StoredFile.ChangedException;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.source.Cursor;
import dev.calve.internal.source.RawRecords;
import dev.calve.internal.source.ReaderView;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Reads one split at a time, and comes back to a split when its file changes. */
final class FileCursor implements Cursor {
  private static final long PAUSE_NANOS = 200_000_000;

  private final FileConnector connector;
  private final LongSupplier clock;
  private final FileIdentities identities;
  private final LossDetector losses;

  private Map<String, FileSplit> splits = Map.of();
  private final Map<String, Position> positions = new HashMap<>();

  /** The last position of each stream that the ledger lacks. A rewind does not clear it. */
  private final Map<String, Position> emitted = new HashMap<>();

  /** The splits that may hold unread records, with an estimate of their bytes. */
  private final Map<String, Long> due = new LinkedHashMap<>();

  /** The splits whose file changed while it was read. The next listing tells what became of it. */
  private final Set<String> interrupted = new HashSet<>();

  /** Empty chunks whose positions record that the rest of a lost file is skipped. */
  private final Queue<Polled> givenUp = new ArrayDeque<>();

  private long dueBytes;
  private @Nullable OpenSplit reader;
  private long listedAt;

  /** Whether the last listing is still valid, so that a bounded load need not list again. */
  private boolean isListed;

  private boolean hasPostponed;
  private boolean hasWaitingFiles;

  /** The time of the last listing that was read in full, until {@link #extent} has reported it. */
  private @Nullable Long drainedListing;

  /** The time of the last listing that {@link #extent} reported. */
  private long reportedListing;

  /** {@code clock} gives epoch milliseconds. */
  FileCursor(FileConnector connector, LongSupplier clock) {
    this.connector = connector;
    this.clock = clock;
    this.identities = new FileIdentities(connector, clock);
    this.losses = new LossDetector(connector);
  }

  @Override
  public List<Listed> list(Map<String, Position> committed) throws IOException {
    return list(new ReaderView(committed, Map.of(), Map.of(), spread -> true, false));
  }

  @Override
  public List<Listed> list(ReaderView view) throws IOException {
    boolean isFresh = connector.watch() || !isListed;
    listedAt = isFresh ? clock.getAsLong() : listedAt;
    emitted
        .keySet()
        .removeIf(s -> view.committed().containsKey(s) || view.archived().containsKey(s));
    Listing listing = identities.list(view, isFresh, neededInodes(view), new KnownFiles(emitted));
    hasWaitingFiles = listing.newFiles().isWaiting() || !listing.matcher().isComplete();
    Map<String, FileSplit> found = new LinkedHashMap<>();
    List<Listed> streams = new ArrayList<>();
    for (IdentifiedFile identified : listing.identified().values()) {
      for (FileSplit split : identified.splits(connector.splitBytes())) {
        if (mustAwaitLedger(split, view)) {
          hasWaitingFiles |= view.isOwn().test(split.spread());
        } else {
          found.put(split.stream(), split);
          streams.add(new Listed(split.stream(), split.spread()));
        }
      }
    }
    // A stream that now belongs to another reader is treated as not listed.
    found.values().removeIf(split -> !view.isOwn().test(split.spread()));
    replaceSplits(found);
    for (KnownFile lost : losses.findLost(listing, view)) {
      streams.add(new Listed(lost.name().stream(lost.lastStart()), LossDetector.spread(lost)));
    }
    hasPostponed = !listing.matcher().postponed().isEmpty();
    boolean loadWaits = !connector.watch() && listing.newFiles().isWaiting();
    isListed = listing.matcher().changed().isEmpty() && !losses.needsConfirmation() && !loadWaits;
    if (loadWaits && isIdle()) {
      // Without a pause the reader would list in a busy loop.
      LockSupport.parkNanos(PAUSE_NANOS);
    }
    return streams;
  }

  @Override
  public boolean wantsListing() {
    return isIdle() && (hasPostponed || (!isListed && !connector.watch()));
  }

  @Override
  public void seek(String stream, Position from) throws IOException {
    FileSplit split = splits.get(stream);
    if (split == null) {
      giveUp(stream, from);
      return;
    }
    if (isOpen(stream)) {
      closeReader();
    }
    if (positions.put(stream, from) != null) {
      // The reader has rewound, so no listing counts as read any more.
      drainedListing = null;
      reportedListing = 0;
    }
    markDue(split);
  }

  @Override
  public boolean isReading(String stream) {
    return positions.containsKey(stream);
  }

  @Override
  public List<Polled> poll() throws IOException {
    if (!givenUp.isEmpty()) {
      return List.of(givenUp.remove());
    }
    while (!isIdle()) {
      FileSplit split = reader != null ? reader.split() : takeDue();
      try {
        if (reader == null) {
          Position from = requireNonNull(positions.get(split.stream()));
          reader = OpenSplit.open(split, from, connector);
        }
        Polled polled = reader.next();
        boolean isRead = reader.isRead();
        if (reader.isDone()) {
          closeReader();
        }
        if (polled != null) {
          positions.put(polled.stream(), polled.end());
          emitted.put(polled.stream(), polled.end());
          return List.of(polled);
        }
        if (!isRead) {
          break;
        }
      } catch (ChangedException e) {
        closeReader();
        split.identified().file().noteChanged();
        interrupted.add(split.stream());
        isListed = false;
      }
    }
    if (isIdle() && isListed && !hasWaitingFiles && listedAt != reportedListing) {
      drainedListing = listedAt;
    }
    return List.of();
  }

  @Override
  public Optional<Extent> extent() {
    if (drainedListing == null) {
      return Optional.empty();
    }
    reportedListing = drainedListing;
    drainedListing = null;
    return Optional.of(new Extent(reportedListing, Map.of()));
  }

  @Override
  public boolean isAtEnd() {
    return isIdle() && !wantsListing();
  }

  @Override
  public long backlogBytes() {
    return dueBytes + (reader == null ? 0 : reader.remaining());
  }

  @Override
  public void close() throws IOException {
    try (identities) {
      closeReader();
    }
  }

  /**
   * A watched file may be renamed between two readers' listings. So only the reader of its first
   * split names it, and the others wait to find that name in the ledger.
   */
  private boolean mustAwaitLedger(FileSplit split, ReaderView view) {
    IdentifiedFile identified = split.identified();
    return connector.watch()
        && split.start() > 0
        && identified.file().found().isLocal()
        && (identified.known() == null || !identified.known().hasRecords())
        && !view.isOwn().test(identified.spread());
  }

  private void replaceSplits(Map<String, FileSplit> found) throws IOException {
    Map<String, FileSplit> before = splits;
    splits = found;
    for (FileSplit split : before.values()) {
      String stream = split.stream();
      Position position = found.containsKey(stream) ? null : positions.remove(stream);
      if (position != null) {
        losses.noteUnlisted(split, isUnread(stream), position);
        dueBytes -= requireNonNullElse(due.remove(stream), 0L);
        if (isOpen(stream)) {
          closeReader();
        }
      }
    }
    for (FileSplit split : found.values()) {
      FileSplit was = before.get(split.stream());
      if (was != null
          && positions.containsKey(split.stream())
          && (interrupted.contains(split.stream())
              || !split.identified().isUnchangedSince(was.identified()))) {
        if (split.identified().known() == null && isOpen(split.stream())) {
          // A name without a position may have passed to another file.
          closeReader();
        }
        markDue(split);
      }
    }
    interrupted.clear();
  }

  private Set<Object> neededInodes(ReaderView view) {
    Set<Object> inodes = new HashSet<>();
    splits.forEach(
        (stream, split) -> {
          if (isUnread(stream) || view.unsettled().containsKey(stream)) {
            inodes.add(split.identified().file().found().inode());
          }
        });
    return inodes;
  }

  private void giveUp(String stream, Position from) {
    SplitProof proof = SplitProof.of(from);
    if (proof != null && proof.stopReason() != StopReason.GIVEN_UP) {
      Position end =
          SplitPosition.of(from)
              .toPosition(
                  from.part(0), from.part(1) + 1, proof.withStopReason(StopReason.GIVEN_UP));
      givenUp.add(new Polled(stream, RawRecords.none(), end));
    }
  }

  private boolean isIdle() {
    return reader == null && due.isEmpty() && givenUp.isEmpty();
  }

  private boolean isOpen(String stream) {
    return reader != null && reader.split().stream().equals(stream);
  }

  private boolean isUnread(String stream) {
    return due.containsKey(stream)
        || interrupted.contains(stream)
        || (reader != null && isOpen(stream) && !reader.isRead());
  }

  private void closeReader() throws IOException {
    OpenSplit open = reader;
    reader = null;
    if (open != null) {
      open.close();
    }
  }

  private void markDue(FileSplit split) {
    Position from = requireNonNull(positions.get(split.stream()));
    if (split.identified().isRead(split.start(), from, connector.watch())) {
      dueBytes -= requireNonNullElse(due.remove(split.stream()), 0L);
      return;
    }
    long end = Math.min(split.end(), split.identified().length());
    long bytes = Math.max(0, end - Math.max(split.start(), from.isStart() ? 0 : from.part(1)));
    dueBytes += bytes - requireNonNullElse(due.put(split.stream(), bytes), 0L);
  }

  private FileSplit takeDue() {
    String stream = due.keySet().iterator().next();
    dueBytes -= requireNonNull(due.remove(stream));
    return requireNonNull(splits.get(stream));
  }
}
