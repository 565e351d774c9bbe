package dev.calve.internal.ledger.rejects;

import org.jspecify.annotations.Nullable;

/**
 * A record that is kept in the rejects table.
 *
 * @param position in the source's stream; null if the input has no positions
 * @param target the table that it was for, or the pattern if it named none
 * @param context a {@link RejectContext} in JSON; null if the payload is not the whole record
 * @param metadata the source's metadata columns, as a JSON object
 */
public record Reject(
    String source,
    @Nullable String position,
    String target,
    Reason reason,
    String message,
    byte @Nullable [] key,
    byte @Nullable [] payload,
    @Nullable String context,
    @Nullable String metadata,
    long timeMillis) {

  /**
   * The position of one of a message's records, which sorts after the message's and before the
   * next.
   */
  public static @Nullable String positionOfPart(@Nullable String position, int ordinal) {
    return position == null ? null : position + ":" + ordinal;
  }

  /** The same, marked so that no replay loads it without a user's function. */
  public Reject forMapper(String name) {
    String marked = context == null ? null : RejectContext.parse(context).forMapper(name).toJson();
    return new Reject(
        source, position, target, reason, message, key, payload, marked, metadata, timeMillis);
  }
}
