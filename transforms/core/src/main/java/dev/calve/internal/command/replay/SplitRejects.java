package dev.calve.internal.command.replay;

import dev.calve.internal.decode.ChunkInput;
import dev.calve.internal.ledger.rejects.Reject;
import dev.calve.internal.ledger.rejects.RejectContext;
import dev.calve.internal.schema.convert.BadRecord;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.iceberg.data.Record;
import org.jspecify.annotations.Nullable;

/**
 * The rejects that a replay finds to hold several records, by their rows' numbers. Where only some
 * of those fit, the row gives way to a reject for each of the others.
 */
final class SplitRejects {
  /** Past so many elements that do not fit, the other rejects wait for the next replay. */
  private static final int MOST_LEFT = 1_000_000;

  private record Left(ChunkInput.Part part, BadRecord why) {}

  private final Map<Integer, Integer> sizes = new HashMap<>();
  private final Map<Integer, SortedMap<Integer, Left>> left = new HashMap<>();

  private long allLeft;

  boolean isFull() {
    return allLeft >= MOST_LEFT;
  }

  /** Call it for each of a row's records, whether or not it fits. */
  void count(int number) {
    sizes.merge(number, 1, Integer::sum);
  }

  void leave(int number, ChunkInput.Part part, BadRecord why) {
    left.computeIfAbsent(number, any -> new TreeMap<>()).put(part.ordinal(), new Left(part, why));
    allLeft++;
  }

  /**
   * Why a row stays whole, which it does if none of its records fits: the flags may be wrong, and
   * splitting would lose what lies around the records.
   */
  @Nullable BadRecord keepWholeIfNoneFits(int number) {
    SortedMap<Integer, Left> bad = leftOf(number);
    if (bad.isEmpty() || movedRecords(number) > 0) {
      return null;
    }
    left.remove(number);
    allLeft -= bad.size();
    return bad.values().iterator().next().why();
  }

  /** How many records a row that moves gives its tables. */
  int movedRecords(int number) {
    return sizes.getOrDefault(number, 1) - leftOf(number).size();
  }

  /** Hands on the rejects that take the place of a row that moves. */
  void forEachLeft(int number, Record row, Consumer<Record> out) {
    for (Left one : leftOf(number).values()) {
      ChunkInput.Part part = one.part();
      ByteBuffer whole = (ByteBuffer) row.getField("payload");
      Record reject = row.copy();
      reject.setField("payload", whole.slice(whole.position() + part.start(), part.length()));
      reject.setField(
          "position", Reject.positionOfPart((String) row.getField("position"), part.ordinal()));
      reject.setField("reason", one.why().reason().code());
      reject.setField("message", one.why().message());
      if (part.isElement()) {
        reject.setField(
            "context", RejectContext.parse((String) row.getField("context")).ofElement().toJson());
      }
      out.accept(reject);
    }
  }

  private SortedMap<Integer, Left> leftOf(int number) {
    return left.getOrDefault(number, Collections.emptySortedMap());
  }
}
