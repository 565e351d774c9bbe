package dev.calve.internal.format.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.format.Change;
import dev.calve.internal.format.Change.Operation;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The key of a mirror's record, whose value has the {@link Cells} of the new row. It holds the
 * operation, the index of the record's {@link RowsHeader}, a note for a log of changes, and the
 * cells of the old row.
 */
public final class ChangeKey {
  /** By their stored number. */
  private static final List<Operation> OPERATIONS =
      List.of(
          Operation.SNAPSHOT,
          Operation.INSERT,
          Operation.UPDATE,
          Operation.DELETE,
          Operation.TRUNCATE);

  private static final int SECTION_AT = 1;
  private static final int NOTE_LENGTH_AT = SECTION_AT + Integer.BYTES;
  private static final int NOTE_AT = NOTE_LENGTH_AT + Integer.BYTES;

  /** When and where a change was made. {@code json} becomes the column {@code _source}. */
  public record Note(Instant time, String json) implements Change.Source {}

  private ChangeKey() {}

  public static byte[] of(
      Operation operation, int section, @Nullable Note note, @Nullable Cells before) {
    byte[] text = note == null ? new byte[0] : (note.time + " " + note.json).getBytes(UTF_8);
    ByteBuffer key =
        ByteBuffer.allocate(NOTE_AT + text.length + (before == null ? 0 : before.limit()));
    key.put((byte) OPERATIONS.indexOf(operation)).putInt(section).putInt(text.length).put(text);
    return (before == null ? key : key.put(before.data(), 0, before.limit())).array();
  }

  public static Operation operation(BytesColumn keys, int record) {
    return OPERATIONS.get(keys.data()[keys.start(record)]);
  }

  public static int section(BytesColumn keys, int record) {
    return intAt(keys, record, SECTION_AT);
  }

  public static Change.Source note(BytesColumn keys, int record) {
    int length = intAt(keys, record, NOTE_LENGTH_AT);
    if (length == 0) {
      return Change.Source.UNKNOWN;
    }
    String[] halves =
        new String(keys.data(), keys.start(record) + NOTE_AT, length, UTF_8).split(" ", 2);
    return new Note(Instant.parse(halves[0]), halves[1]);
  }

  /** Has the view show the old row, which has no cells if the record lacks it. */
  public static Cells before(BytesColumn keys, int record, Cells view) {
    return view.view(
        keys.data(),
        keys.start(record) + NOTE_AT + intAt(keys, record, NOTE_LENGTH_AT),
        keys.end(record));
  }

  private static int intAt(BytesColumn keys, int record, int offset) {
    return ByteBuffer.wrap(keys.data()).getInt(keys.start(record) + offset);
  }
}
