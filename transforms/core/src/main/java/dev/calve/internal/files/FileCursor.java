package dev.calve.internal.files;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.calve.internal.content.StoredFile;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.source.Cursor;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.beam.sdk.io.FileSystems;
import org.apache.beam.sdk.io.fs.EmptyMatchTreatment;
import org.apache.beam.sdk.io.fs.MatchResult;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads one split at a time, and comes back to a split when its file changes. */
final class FileCursor implements Cursor {
  private static final Logger LOG = LoggerFactory.getLogger(FileCursor.class);

  private final FileConnector connector;

  private Map<String, Split> splits = Map.of();
  private final Map<String, Position> positions = new HashMap<>();

  /** The splits that may hold unread records, with an estimate of their bytes. */
  private final Map<String, Long> due = new LinkedHashMap<>();

  private long dueBytes;
  private @Nullable OpenSplit reader;
  private long listedAt;

  /** The last listing that was read to its end, until that has been told. */
  private @Nullable Long drained;

  /** The last one that was told. */
  private long told;

  FileCursor(FileConnector connector) {
    this.connector = connector;
  }

  @Override
  public List<Listed> list(Map<String, Position> committed) throws IOException {
    listedAt = System.currentTimeMillis();
    Map<String, Split> found = new HashMap<>();
    List<Listed> streams = new ArrayList<>();
    for (MatchResult.Metadata file : FileListing.list(connector.input())) {
      int spread = file.resourceId().toString().hashCode();
      for (long start = 0; start < file.sizeBytes(); start += connector.splitBytes()) {
        Split split = new Split(file, start, start + connector.splitBytes());
        found.put(split.stream(), split);
        streams.add(new Listed(split.stream(), spread++));
        if (positions.containsKey(split.stream()) && !split.equals(splits.get(split.stream()))) {
          markDue(split);
        }
      }
    }
    splits = found;
    positions.keySet().retainAll(found.keySet());
    if (reader != null && !found.containsKey(reader.stream())) {
      close();
    }
    return streams;
  }

  @Override
  public void seek(String stream, Position from) throws IOException {
    if (reader != null && reader.stream().equals(stream)) {
      close();
    }
    if (positions.put(stream, from) != null) {
      // The reader has gone back, so what it had read no longer counts.
      drained = null;
      told = 0;
    }
    markDue(requireNonNull(splits.get(stream)));
  }

  @Override
  public boolean isReading(String stream) {
    return positions.containsKey(stream);
  }

  @Override
  public List<Polled> poll() throws IOException {
    while (!isAtEnd()) {
      try {
        if (reader == null) {
          openNext();
        } else if (reader.isDone()) {
          close();
        } else {
          Polled polled = reader.next();
          if (polled != null) {
            positions.put(polled.stream(), polled.end());
            return List.of(polled);
          }
          if (!reader.isDone()) {
            break;
          }
        }
      } catch (StoredFile.CutShortException e) {
        if (!connector.watch()) {
          throw e;
        }
        // It is being replaced, so the next listing finds it changed.
        close();
      }
    }
    if (isAtEnd() && listedAt != told) {
      drained = listedAt;
    }
    return List.of();
  }

  @Override
  public Optional<Extent> extent() {
    if (drained == null) {
      return Optional.empty();
    }
    told = drained;
    drained = null;
    return Optional.of(new Extent(told, Map.of()));
  }

  @Override
  public boolean isAtEnd() {
    return reader == null && due.isEmpty();
  }

  @Override
  public long backlogBytes() {
    return dueBytes + (reader == null ? 0 : reader.remaining());
  }

  @Override
  public void close() throws IOException {
    OpenSplit open = reader;
    reader = null;
    if (open != null) {
      open.close();
    }
  }

  private void markDue(Split split) {
    Position from = requireNonNull(positions.get(split.stream()));
    long end = Math.min(split.end(), split.file().sizeBytes());
    long bytes = Math.max(0, end - Math.max(split.start(), from.isStart() ? 0 : from.part(1)));
    dueBytes += bytes - requireNonNullElse(due.put(split.stream(), bytes), 0L);
  }

  private void openNext() throws IOException {
    String stream = due.keySet().iterator().next();
    dueBytes -= requireNonNull(due.remove(stream));
    Split split = splits.get(stream);
    Position from = positions.get(stream);
    if (split != null && from != null) {
      try {
        reader = OpenSplit.open(split, from, connector);
      } catch (FileNotFoundException | NoSuchFileException e) {
        // Java reports a file that may not be read in the same way.
        if (!FileSystems.match(split.path(), EmptyMatchTreatment.ALLOW).metadata().isEmpty()) {
          throw e;
        }
        LOG.warn("{} was deleted before it could be read.", split.path());
      }
    }
  }
}
