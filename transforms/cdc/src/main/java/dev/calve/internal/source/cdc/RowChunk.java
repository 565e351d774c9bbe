package dev.calve.internal.source.cdc;

import dev.calve.internal.format.Change.Operation;
import dev.calve.internal.format.mirror.Cells;
import dev.calve.internal.format.mirror.ChangeKey;
import dev.calve.internal.format.mirror.RowsHeader;
import dev.calve.internal.ledger.CopyPart;
import dev.calve.internal.ledger.mirror.TableLayout;
import dev.calve.internal.ledger.rejects.Reason;
import dev.calve.internal.source.RawRecords;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gathers records of any tables into one chunk. */
final class RowChunk {
  private static final byte[] NO_ROW = new byte[0];
  private static final byte[] COPIED = ChangeKey.of(Operation.SNAPSHOT, 0, null, null);

  private final List<String> headers = new ArrayList<>();

  /** The index of each table's last section. A table's sections apply in their order. */
  private final Map<String, Integer> sections = new HashMap<>();

  private RawRecords records = new RawRecords(RawRecords.NO_METADATA, 0);
  private long headerBytes;

  void add(
      RowFormat format,
      long offset,
      Operation operation,
      ChangeKey.@Nullable Note note,
      @Nullable Cells before,
      @Nullable Cells after) {
    int section = section(format.layout.target().table(), format.header);
    if (after == null) {
      records.values().add(NO_ROW);
    } else {
      Cells ready = format.prepare(after);
      records.values().add(ready.data(), 0, ready.limit());
    }
    boolean isPlain = section == 0 && operation == Operation.SNAPSHOT && note == null;
    records.endRecord(
        offset,
        isPlain
            ? COPIED
            : ChangeKey.of(
                operation, section, note, before == null ? null : format.prepare(before)));
  }

  void rejectLast(String message) {
    records.failLast(Reason.UNKNOWN_SCHEMA, message);
  }

  /** Adds a section with no records, which begins or ends a copy or changes a schema. */
  void mark(TableLayout layout, CopyPart part) {
    section(layout.target().table(), RowsHeader.of(layout, false, part).toLine());
  }

  boolean isEmpty() {
    return headers.isEmpty();
  }

  long bytes() {
    return records.bytes() + headerBytes;
  }

  /** Hands the records over, and begins another chunk. */
  RawRecords take() {
    RawRecords full = records;
    if (!headers.isEmpty()) {
      full.describeBy(RowsHeader.join(headers));
    }
    records =
        new RawRecords(
            RawRecords.NO_METADATA,
            full.bytes() >= RawRecords.FULL_BYTES ? RawRecords.FULL_BYTES : 0);
    headers.clear();
    sections.clear();
    headerBytes = 0;
    return full;
  }

  private int section(String table, String header) {
    Integer last = sections.get(table);
    if (last != null && headers.get(last).equals(header)) {
      return last;
    }
    headers.add(header);
    headerBytes += header.length();
    sections.put(table, headers.size() - 1);
    return headers.size() - 1;
  }
}
