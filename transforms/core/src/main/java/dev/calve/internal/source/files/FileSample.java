package dev.calve.internal.source.files;

import dev.calve.internal.format.FolderColumns;
import dev.calve.internal.format.text.StoredFile.ChangedException;
import dev.calve.internal.ledger.Origin;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.source.Connector;
import dev.calve.internal.source.Cursor;
import dev.calve.internal.source.RawRecords;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Reads the input's first records for schema inference. It stores no positions, so it need not
 * identify files. The first records seldom cover all partition folders, so it starts with one
 * record for each pattern of folder value: the column for code=12 must also hold code=007.
 */
record FileSample(FileConnector files) implements Connector {
  private static final int MAX_KINDS = 100;

  @Override
  public boolean isBounded() {
    return true;
  }

  @Override
  public Connector untilNow() {
    return this;
  }

  @Override
  public Schema metadata() {
    return files.metadata();
  }

  @Override
  public Cursor open(Origin origin) {
    return new SampleCursor();
  }

  /** A folder's pattern: "code=00" for code=007, "code=9" for code=12, "code=a9" for code=FR1. */
  private static String kindOf(FolderColumns.Column folder) {
    String value = String.valueOf(folder.value());
    return folder.name()
        + "="
        + value
            .replaceAll("\\p{L}+", "a")
            .replaceAll("\\d{19,}", "#")
            .replaceAll("[1-9]\\d*", "9")
            .replaceAll("0\\d+", "00");
  }

  private static RawRecords firstOf(RawRecords records) {
    RawRecords first = new RawRecords(records.header(), records.metadataSchema(), 0);
    first.values().add(records.values().copy(0));
    for (int i = 0; i < records.metadataSchema().columns().size(); i++) {
      first.metadata().field(i).add(records.metadata().field(i), 0);
    }
    first.endRecord(records.offset(0), records.keys().copy(0));
    return first;
  }

  private final class SampleCursor implements Cursor {
    private final Queue<FileSplit> examples = new ArrayDeque<>();
    private final Queue<FileSplit> splits = new ArrayDeque<>();
    private @Nullable OpenSplit reader;

    @Override
    public List<Listed> list(Map<String, Position> committed) throws IOException {
      Set<String> kinds = new HashSet<>();
      for (FoundFile file : FileListing.list(files.input())) {
        List<FileSplit> own =
            IdentifiedFile.withoutIdentity(file, files).splits(files.splitBytes());
        if (!own.isEmpty()
            && examples.size() < MAX_KINDS
            && kinds.addAll(
                FolderColumns.of(file.path()).stream().map(FileSample::kindOf).toList())) {
          examples.add(own.get(0));
        }
        splits.addAll(own);
      }
      if (examples.size() == 1) {
        examples.clear();
      }
      return splits.stream().map(split -> new Listed(split.stream(), 0)).toList();
    }

    @Override
    public void seek(String stream, Position from) {}

    @Override
    public boolean isReading(String stream) {
      return true;
    }

    @Override
    public List<Polled> poll() throws IOException {
      Queue<FileSplit> next = examples.isEmpty() ? splits : examples;
      boolean isExample = !examples.isEmpty();
      Polled polled = null;
      boolean isDone = true;
      try {
        if (reader == null) {
          reader = OpenSplit.open(next.element(), Position.START, files);
        }
        polled = reader.next();
        isDone = reader.isRead();
      } catch (ChangedException e) {
        // The job lists the input anew.
      }
      if (isExample && polled != null && polled.records().size() > 0) {
        isDone = true;
        polled =
            polled.records().faults().containsKey(0)
                ? null
                : new Polled(polled.stream(), firstOf(polled.records()), polled.end());
      }
      if (isDone) {
        close();
        next.remove();
      }
      return polled == null ? List.of() : List.of(polled);
    }

    @Override
    public boolean isAtEnd() {
      return splits.isEmpty();
    }

    @Override
    public long backlogBytes() {
      return 0;
    }

    @Override
    public void close() throws IOException {
      OpenSplit open = reader;
      reader = null;
      if (open != null) {
        open.close();
      }
    }
  }
}
