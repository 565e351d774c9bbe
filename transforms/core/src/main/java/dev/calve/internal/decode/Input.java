package dev.calve.internal.decode;

import dev.calve.internal.batch.Span;
import dev.calve.internal.format.Change;
import dev.calve.internal.format.mirror.RowsHeader;
import dev.calve.internal.ledger.rejects.Reject;
import dev.calve.internal.schema.Draft;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.convert.StructSlot;
import dev.calve.internal.schema.convert.TypedColumns;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Types.StructType;
import org.jspecify.annotations.Nullable;

/** A run of records in some format, by index. */
public interface Input {
  int size();

  long bytes();

  @Nullable Span span();

  /** The topic that the records came from, if they came from one. */
  @Nullable String topic();

  /**
   * Returns a function that appends the record at an index as one row, or returns false to skip it.
   * It throws {@link BadRecord} for a record that does not fit.
   */
  IntPredicate decoder(StructSlot row);

  /** Appends records in bulk, up to the first that needs a check, and returns how many. */
  interface Shortcut {
    Shortcut NONE = (indexes, from, to) -> 0;

    int take(int[] indexes, int from, int to);

    /** Copies runs of rows that are already columns. {@code rowOf} gives a record's, or -1. */
    static Shortcut copying(TypedColumns.Copier copier, IntUnaryOperator rowOf) {
      return (indexes, from, to) -> {
        int first = rowOf.applyAsInt(indexes[from]);
        int count = 0;
        while (first >= 0
            && from + count < to
            && rowOf.applyAsInt(indexes[from + count]) == first + count) {
          count++;
        }
        if (count > 0) {
          copier.copy(first, first + count);
        }
        return count;
      };
    }
  }

  /** A faster way to append the rows that {@link #decoder} would. */
  default Shortcut shortcut(StructSlot row) {
    return Shortcut.NONE;
  }

  /** The runs of its records that are decoded apart, each with indexes of its own. */
  default List<? extends Input> sections() {
    return List.of(this);
  }

  /** What its records are, if they are rows of a database that is read directly. */
  default @Nullable RowsHeader mirror() {
    return null;
  }

  /** Whether its records are changes, and not plain rows. */
  default boolean hasChanges() {
    return false;
  }

  /** Whether those changes are inserts and deletes that each have their whole row. */
  default boolean hasWholeRows() {
    return false;
  }

  /** The columns of the table that its records are rows of, if they are. */
  default @Nullable StructType tableColumns() {
    return null;
  }

  /** Whether a record is rejected as late once its window has closed. */
  default boolean canBeLate() {
    return true;
  }

  /** Whether its records come after others that followed them at their source. */
  default boolean isReplayed() {
    return false;
  }

  /**
   * What the record at an index does, if it is a change or a tombstone. It may throw {@link
   * BadRecord}.
   */
  default @Nullable Change change(int index) {
    return null;
  }

  /** Throws {@link BadRecord} if other records of the same message are bound to have its key. */
  default void requireOwnKey(int index, List<String> key) {}

  /** Tells a draft what a readable record holds, if it has no schema to say so. */
  void observe(int index, Draft draft);

  Reject reject(int index, String target, BadRecord why);

  /** Roughly the bytes that each reject takes beside its payload. */
  int rejectOverhead();

  /** The indexes of the records to decode. */
  default int[] all() {
    return IntStream.range(0, size()).toArray();
  }
}
