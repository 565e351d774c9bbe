package dev.calve.internal.ledger;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The unit that commits or is dropped: all the files, for all tables, that hold some ranges.
 *
 * @param anchor the UUID of the table whose schema the rows were decoded for
 * @param writtenAt when its first file was opened, in epoch milliseconds
 * @param ranges by stream; empty until numbered, if the input has no positions
 * @param inputBytes the size of the records that it was made from
 * @param records how many records it was made from
 * @param rejects how many records were rejected, by reason
 * @param firstReject the message of one of the rejects
 * @param latest by {@link LastRead#key}; empty without an event time
 * @param progress the last report of progress among its reader's chunks. It may be all that a
 *     bundle holds.
 */
public record Bundle(
    String id,
    String anchor,
    long writtenAt,
    Map<String, Range> ranges,
    List<Staged> staged,
    long inputBytes,
    long records,
    Map<String, Long> rejects,
    @Nullable String firstReject,
    Map<String, LastRead> latest,
    @JsonProperty("sighting") @Nullable SourceProgress progress,
    @Nullable Basis basis) {

  /** A bundle that only moves positions. */
  public static Bundle withoutRows(String anchor, Map<String, Range> ranges, Instant now) {
    return new Bundle(
        UUID.randomUUID().toString(),
        anchor,
        now.toEpochMilli(),
        ranges,
        List.of(),
        0,
        0,
        Map.of(),
        null,
        Map.of(),
        null,
        null);
  }

  /**
   * The ledger's rule: a bundle commits only if it starts at the ledger's position in all its
   * streams.
   */
  public Verdict judge(Positions ledger) {
    Verdict verdict = Verdict.NEXT;
    for (Map.Entry<String, Range> range : ranges.entrySet()) {
      Position committed = ledger.of(range.getKey());
      Position start = range.getValue().start();
      if (committed.isBefore(start)) {
        verdict = Verdict.WAITING;
      } else if (!committed.equals(start)) {
        return Verdict.BEHIND;
      }
    }
    return verdict;
  }

  /** Whether the ledger has passed all of its ranges, through this bundle or through others. */
  public boolean coveredBy(Positions ledger) {
    // A change of proof alone leaves the order as it is, yet the next bundle starts from it.
    boolean changesProof =
        judge(ledger) == Verdict.NEXT
            && ranges.values().stream().anyMatch(range -> !range.start().equals(range.end()));
    return !changesProof
        && ranges.entrySet().stream()
            .noneMatch(range -> ledger.of(range.getKey()).isBefore(range.getValue().end()));
  }

  public boolean olderThan(Duration age, Instant now) {
    return Instant.ofEpochMilli(writtenAt).plus(age).isBefore(now);
  }

  /** Whether its records can be read again. */
  public boolean replayable() {
    return ranges.keySet().stream().noneMatch(stream -> StreamKind.of(stream) == StreamKind.EPOCH);
  }

  public Bundle withRange(String stream, Range range) {
    return new Bundle(
        id,
        anchor,
        writtenAt,
        Map.of(stream, range),
        staged,
        inputBytes,
        records,
        rejects,
        firstReject,
        latest,
        progress,
        basis);
  }
}
