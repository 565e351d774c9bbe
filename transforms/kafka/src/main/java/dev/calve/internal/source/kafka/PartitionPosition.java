package dev.calve.internal.source.kafka;

import dev.calve.internal.ledger.Position;
import org.jspecify.annotations.Nullable;

/**
 * A parsed position in a partition. It is stored as {@code
 * [GENERATION:]OFFSET#EPOCH.TIME.HASH[.SKIPPED][@CAUGHT_UP]}, with the proof's numbers in base 36.
 * {@code SKIPPED} counts the offsets after the last record, such as transaction markers.
 *
 * @param generation negative until the offset first has to go back. It keeps positions in order.
 * @param offset the next to read
 * @param proof null if no record before the offset is known
 * @param caughtUpAt see {@link TombstoneCheck}; in epoch seconds, and zero if it is not kept
 */
record PartitionPosition(
    long generation, long offset, @Nullable RecordProof proof, long caughtUpAt) {
  private static final int RADIX = 36;

  static PartitionPosition at(long offset) {
    return new PartitionPosition(-1, offset, null, 0);
  }

  /** Null for {@link Position#START}. */
  static @Nullable PartitionPosition parse(Position position) {
    if (position.isStart()) {
      return null;
    }
    int parts = position.parts().size();
    long offset = position.part(parts - 1);
    String[] halves = position.proof().split("@", -1);
    String[] fields = halves[0].split("\\.", -1);
    RecordProof proof =
        fields.length < 3
            ? null
            : new RecordProof(
                offset - 1 - (fields.length > 3 ? number(fields[3]) : 0),
                (int) number(fields[0]),
                number(fields[1]),
                number(fields[2]));
    return new PartitionPosition(
        parts > 1 ? position.part(0) : -1,
        offset,
        proof,
        halves.length > 1 ? number(halves[1]) : 0);
  }

  Position position() {
    StringBuilder text = new StringBuilder();
    if (proof != null) {
      text.append(
          String.join(".", digits(proof.epoch()), digits(proof.timestamp()), digits(proof.hash())));
      long skipped = offset - 1 - proof.offset();
      text.append(skipped > 0 ? "." + digits(skipped) : "");
    }
    text.append(caughtUpAt > 0 ? "@" + digits(caughtUpAt) : "");
    return (generation < 0 ? Position.of(offset) : Position.of(generation, offset))
        .withProof(text.toString());
  }

  /** A position no earlier than this one, at an offset that may be lower. */
  PartitionPosition jumpTo(long target, @Nullable RecordProof newProof) {
    // Parts compare from the left, so 100 < 100:40 < 101:20.
    long next = target >= offset ? generation : generation < 0 ? offset : generation + 1;
    return new PartitionPosition(next, target, newProof, caughtUpAt);
  }

  private static String digits(long number) {
    return Long.toString(number, RADIX);
  }

  private static long number(String digits) {
    return Long.parseLong(digits, RADIX);
  }
}
