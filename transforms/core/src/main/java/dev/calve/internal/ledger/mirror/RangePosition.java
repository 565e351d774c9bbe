package dev.calve.internal.ledger.mirror;

import dev.calve.internal.config.StoredJson;
import dev.calve.internal.ledger.Position;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How far a range of a copy is read.
 *
 * @param after the last row's key or place; null before the first
 * @param wider set if the reader has stopped at numbers that do not fit their columns
 */
public record RangePosition(
    long rows, @Nullable List<String> after, @Nullable Map<Integer, NumberSize> wider) {
  private static final int VERSION = 1;

  public static RangePosition of(Position position) {
    return position.isStart() || position.isEnd()
        ? new RangePosition(position.isStart() ? 0 : position.part(1), null, null)
        : StoredJson.read("the position in a copy", VERSION, RangePosition.class, position.proof());
  }

  /** It lies after all other positions, however many rows another attempt had read. */
  public static Position end(long rows) {
    return Position.of(2, rows).asEnd();
  }

  public Position toPosition() {
    return Position.of(wider == null ? 0 : 1, rows).withProof(StoredJson.write(VERSION, this));
  }
}
