package dev.calve.internal.source.cdc;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.ledger.CopyPart;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.ledger.StreamKind;
import dev.calve.internal.ledger.mirror.Mirror;
import dev.calve.internal.ledger.mirror.MirrorState;
import dev.calve.internal.ledger.mirror.RangePosition;
import dev.calve.internal.ledger.mirror.TableCopy;
import dev.calve.internal.source.Cursor;
import dev.calve.internal.source.RawRecords;
import dev.calve.internal.source.ReaderView;
import dev.calve.internal.source.cdc.database.Session;
import dev.calve.internal.source.cdc.database.TableBusyException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One reader's share of the ranges of all copies. It reads the smallest table first. */
final class CopyReaders implements AutoCloseable {
  /** Begins the id of a copy that only the log's reader can read. */
  static final String OF_LOG_READER = "s";

  private static final Duration PAUSE_IF_BUSY = Duration.ofSeconds(1);
  private static final Logger LOG = LoggerFactory.getLogger(CopyReaders.class);

  private final TableChoice choice;
  private final CopySnapshots snapshots;

  /** By stream, the mirror of each range that the ledger has as open. */
  private final Map<String, Mirror> open = new HashMap<>();

  private final Map<String, RangeReader> readers = new LinkedHashMap<>();

  /** The streams that it has been asked to read, until the ledger has their ends. */
  private final Map<String, Position> sought = new HashMap<>();

  private final Map<String, Instant> busyUntil = new HashMap<>();
  private @Nullable Session session;

  CopyReaders(TableChoice choice, CopySnapshots snapshots) {
    this.choice = choice;
    this.snapshots = snapshots;
  }

  /** The ranges that have not ended. Those of a copy that was given up are listed, to be ended. */
  List<Cursor.Listed> list(MirrorState state, ReaderView view) {
    open.clear();
    for (Mirror mirror : state.tables()) {
      if (mirror.copy() != null && mirror.copy().open()) {
        mirror.copy().streams().forEach(stream -> open.put(stream, mirror));
      }
    }
    Map<String, Position> ledger = view.all();
    Set<String> streams = new TreeSet<>(open.keySet());
    streams.addAll(sought.keySet());
    streams.addAll(view.committed().keySet());
    streams.addAll(view.unsettled().keySet());
    streams.removeIf(
        stream ->
            StreamKind.of(stream) != StreamKind.COPY
                || ledger.getOrDefault(stream, Position.START).isEnd());
    sought.keySet().retainAll(streams);
    Set.copyOf(readers.keySet()).stream()
        .filter(stream -> !streams.contains(stream) || !open.containsKey(stream))
        .forEach(this::drop);
    return streams.stream().map(stream -> new Cursor.Listed(stream, spread(stream))).toList();
  }

  void seek(String stream, Position from) {
    drop(stream);
    sought.put(stream, from);
    Mirror mirror = open.get(stream);
    if (mirror != null) {
      TableCopy copy = requireNonNull(mirror.copy());
      RowFormat format =
          new RowFormat(
              mirror.name(),
              requireNonNull(mirror.layout()),
              choice.columns(),
              true,
              new CopyPart(CopyPart.Kind.ROWS, copy.id()));
      readers.put(
          stream,
          new RangeReader(
              choice, mirror.name(), format, copy, copy.streams().indexOf(stream), from));
    }
  }

  boolean isReading(String stream) {
    return sought.containsKey(stream);
  }

  List<Cursor.Polled> poll() {
    List<Cursor.Polled> polled = new ArrayList<>();
    sought.forEach(
        (stream, at) -> {
          if (!readers.containsKey(stream) && !at.isEnd()) {
            polled.add(new Cursor.Polled(stream, RawRecords.none(), RangePosition.end(0), true));
          }
        });
    next().flatMap(this::read).ifPresent(polled::add);
    polled.forEach(each -> sought.put(each.stream(), each.end()));
    return polled;
  }

  /** Closes its connections. It goes on from where it was, except in a snapshot. */
  @Override
  public void close() {
    readers.values().forEach(RangeReader::forgetSlice);
    snapshots.abandon();
    closeSession();
  }

  private Optional<RangeReader> next() {
    return readers.values().stream()
        .filter(
            reader ->
                !reader.isStopped()
                    && !Instant.now()
                        .isBefore(busyUntil.getOrDefault(reader.copy.id(), Instant.MIN)))
        .filter(reader -> !isSnapshot(reader) || snapshots.sessionOf(reader.copy).isPresent())
        .min(
            Comparator.comparing((RangeReader reader) -> !reader.isInSlice())
                .thenComparingLong(reader -> reader.copy.rows()));
  }

  private Optional<Cursor.Polled> read(RangeReader reader) {
    Cursor.Polled chunk;
    try {
      if (!isSnapshot(reader) && session == null) {
        session = choice.database().session();
      }
      chunk =
          reader.poll(
              isSnapshot(reader)
                  ? snapshots.sessionOf(reader.copy).orElseThrow()
                  : requireNonNull(session));
    } catch (TableBusyException e) {
      LOG.info("{}", e.getMessage());
      busyUntil.put(reader.copy.id(), Instant.now().plus(PAUSE_IF_BUSY));
      interrupt(reader);
      return Optional.empty();
    }
    if (!reader.isStopped()) {
      return Optional.of(chunk);
    }
    if (reader.isInSlice()) {
      interrupt(reader);
    }
    snapshots.noteRead(reader.copy.id());
    // A commit for each range would make small files.
    boolean isLast = readers.values().stream().allMatch(RangeReader::isStopped);
    if (isLast) {
      closeSession();
    }
    return Optional.of(
        new Cursor.Polled(
            chunk.stream(), chunk.records(), chunk.end(), chunk.isAwaited() || isLast));
  }

  private void drop(String stream) {
    RangeReader reader = readers.remove(stream);
    if (reader != null && reader.isInSlice()) {
      interrupt(reader);
    }
  }

  private void interrupt(RangeReader reader) {
    reader.forgetSlice();
    if (isSnapshot(reader)) {
      snapshots.abandon();
    } else {
      closeSession();
    }
  }

  private void closeSession() {
    if (session != null) {
      session.close();
      session = null;
    }
  }

  private static boolean isSnapshot(RangeReader reader) {
    return reader.copy.order() == TableCopy.Order.SNAPSHOT;
  }

  /** The log is read by reader 0. */
  private static int spread(String stream) {
    String[] parts = stream.substring(StreamKind.COPY.stream("").length()).split("/", 2);
    return parts[0].startsWith(OF_LOG_READER)
        ? 0
        : Math.floorMod(parts[0].hashCode(), 1 << 20) + Integer.parseInt(parts[1]);
  }
}
