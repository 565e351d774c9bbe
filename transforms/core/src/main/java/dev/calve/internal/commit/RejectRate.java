package dev.calve.internal.commit;

import static java.util.stream.Collectors.joining;

import dev.calve.internal.config.RefusedException;
import dev.calve.internal.ledger.Bundle;
import dev.calve.internal.table.Destination;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** Stops a job that rejects too much, before it commits the records that show it. */
final class RejectRate {
  /** The rate is judged over at least so many records, as fewer say little about a stream. */
  static final int LEAST_RECORDS = 1_000;

  private static final String READ_AGAIN =
      "Fix the cause and start without the runner's state, to read them again. Or raise the rate,"
          + " and replay them later.";

  private static final String KEEP_STATE =
      "Keep the runner's state: this input cannot be read again, and only that state has them. Go"
          + " on from it with --maxRejectRate=1, fix the cause, and move them from the rejects"
          + " table with 'calve replay'.";

  private final double most;
  private final Destination destination;
  private Counts since = new Counts(0, Map.of());
  private boolean judgedBefore;

  private record Counts(long records, Map<String, Long> rejects) {
    Counts plus(List<Bundle> bundles) {
      long all = records;
      Map<String, Long> reasons = new TreeMap<>(rejects);
      for (Bundle bundle : bundles) {
        all += bundle.records();
        bundle.rejects().forEach((reason, count) -> reasons.merge(reason, count, Long::sum));
      }
      return new Counts(all, reasons);
    }
  }

  RejectRate(double most, Destination destination) {
    this.most = most;
    this.destination = destination;
  }

  /** Refuses bundles that would pass the rate. A smaller input is judged whole when it ends. */
  void check(List<Bundle> bundles, boolean last) {
    Counts counts = since.plus(bundles);
    // Each of a list's tables may reject a record.
    long records = counts.records() * destination.targets().size();
    long rejected = counts.rejects().values().stream().mapToLong(Long::longValue).sum();
    boolean enough = counts.records() >= LEAST_RECORDS || (last && !judgedBefore);
    if (enough && rejected > most * records) {
      throw new RefusedException(
          String.format(
              Locale.ROOT,
              "Cannot go on writing to %s: %,d of the last %,d records were rejected (%s), which is"
                  + " above --maxRejectRate=%s. %s %s",
              destination.table(),
              rejected,
              records,
              counts.rejects().entrySet().stream()
                  .map(e -> e.getKey() + ": " + e.getValue())
                  .collect(joining(", ")),
              most,
              bundles.stream()
                  .map(Bundle::firstReject)
                  .filter(Objects::nonNull)
                  .findFirst()
                  .map(message -> "One of them: " + message)
                  .orElse("They are in " + destination.rejectsTable() + "."),
              bundles.stream().allMatch(Bundle::replayable) ? READ_AGAIN : KEEP_STATE));
    }
  }

  void count(List<Bundle> committed) {
    since = since.plus(committed);
    if (since.records() >= LEAST_RECORDS) {
      since = new Counts(0, Map.of());
      judgedBefore = true;
    }
  }
}
