package dev.calve.internal.ledger;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import dev.calve.internal.config.StoredJson;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Ledger} as JSON. Streams are grouped by their names up to the last slash, so a topic and
 * its id are spelled once, and not twice for each partition.
 *
 * @param streams only in version 1, which has whole names here and in {@code completeness}
 */
record StoredLedger(
    long commit,
    long time,
    @Nullable Map<String, Position> streams,
    @Nullable Map<String, Group> groups,
    Map<String, Long> epochsUsedAt,
    @JsonProperty(required = true) Ledger.Archived archived,
    @Nullable Completeness completeness,
    List<Staged> owed,
    @Nullable Held held,
    Ledger.@Nullable SnapshotMark snapshot) {
  static final int VERSION = 2;

  /** Both maps are by the rest of a stream's name. */
  @JsonInclude(JsonInclude.Include.NON_EMPTY)
  record Group(Map<String, Position> at, Map<String, Times> read) {
    Group {
      at = new HashMap<>(requireNonNullElse(at, Map.of()));
      read = new HashMap<>(requireNonNullElse(read, Map.of()));
    }
  }

  /** A {@link LastRead} without its fields' names. */
  @JsonFormat(shape = JsonFormat.Shape.ARRAY)
  @JsonPropertyOrder({"eventTime", "readAt"})
  record Times(@Nullable Long eventTime, long readAt) {}

  static String write(Ledger ledger, List<Staged> owed, Ledger.@Nullable SnapshotMark snapshot) {
    Map<String, Group> groups = new HashMap<>();
    ledger.streams().forEach((stream, at) -> groupOf(stream, groups).at.put(rest(stream), at));
    Completeness completeness = ledger.completeness();
    if (completeness != null) {
      completeness
          .streams()
          .forEach(
              (stream, last) ->
                  groupOf(stream, groups)
                      .read
                      .put(rest(stream), new Times(last.eventTime(), last.readAt())));
    }
    return StoredJson.write(
        VERSION,
        new StoredLedger(
            ledger.commit(),
            ledger.time(),
            null,
            groups,
            ledger.epochsUsedAt(),
            ledger.archived(),
            completeness == null ? null : completeness.withStreams(Map.of()),
            owed,
            ledger.held(),
            snapshot));
  }

  static Ledger read(String table, String json) {
    return StoredJson.read("the ledger of " + table, VERSION, StoredLedger.class, json).toLedger();
  }

  private Ledger toLedger() {
    Map<String, Position> positions = new HashMap<>(requireNonNullElse(streams, Map.of()));
    Map<String, LastRead> lastReads =
        new HashMap<>(completeness == null ? Map.of() : completeness.streams());
    if (groups != null) {
      groups.forEach(
          (prefix, group) -> {
            group.at.forEach((rest, at) -> positions.put(prefix + rest, at));
            group.read.forEach(
                (rest, times) ->
                    lastReads.put(prefix + rest, new LastRead(times.eventTime, times.readAt)));
          });
    }
    return new Ledger(
        commit,
        time,
        positions,
        epochsUsedAt,
        archived,
        completeness == null ? null : completeness.withStreams(lastReads),
        owed,
        held,
        snapshot);
  }

  private static Group groupOf(String stream, Map<String, Group> groups) {
    return groups.computeIfAbsent(
        stream.substring(0, stream.lastIndexOf('/') + 1), any -> new Group(Map.of(), Map.of()));
  }

  private static String rest(String stream) {
    return stream.substring(stream.lastIndexOf('/') + 1);
  }
}
