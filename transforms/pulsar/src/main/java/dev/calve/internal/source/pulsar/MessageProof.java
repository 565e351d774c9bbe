package dev.calve.internal.source.pulsar;

import dev.calve.internal.ledger.Position;
import org.jspecify.annotations.Nullable;

/**
 * The evidence that is stored with a position. Positions of 0.1.0 and origins have none.
 *
 * @param published the publish time of the last message that was read, in epoch milliseconds.
 *     Another topic may have a message with the same id, but not from the same moment.
 * @param resume the entry at which a reader starts, which is earlier than the position's own if a
 *     chunked message may have begun there
 */
record MessageProof(long published, Position resume) {

  static @Nullable MessageProof of(Position position) {
    if (position.proof().isEmpty()) {
      return null;
    }
    String[] halves = position.proof().split("@", 2);
    return new MessageProof(
        Long.parseLong(halves[0]),
        halves.length == 2 ? Position.parse(halves[1]) : position.withProof(""));
  }

  /** Where a reader starts in order to get all that follows a position. */
  static Position resume(Position position) {
    MessageProof proof = of(position);
    return proof == null ? position : proof.resume;
  }

  Position attachTo(Position position) {
    boolean isOwnEntry = !resume.isStart() && MessageIds.isSameEntry(resume, position);
    return position.withProof(published + (isOwnEntry ? "" : "@" + resume));
  }
}
