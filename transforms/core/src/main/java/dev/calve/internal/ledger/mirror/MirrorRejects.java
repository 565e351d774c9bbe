package dev.calve.internal.ledger.mirror;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.calve.internal.config.StoredJson;
import dev.calve.internal.ledger.StreamKind;
import dev.calve.internal.table.CommitPriority;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.Records;
import dev.calve.internal.table.TableHandle;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.ByteBuffers;

/**
 * The rejects of a database's rows. They are never decoded again: the row may have changed since.
 * Each is a row that its mirror lacks, until that is read from the database again.
 */
public final class MirrorRejects {
  /** Past this many rows of a table, a new copy is the cheaper way. */
  private static final int MOST_ROWS = 10_000;

  private static final int VERSION = 1;
  private static final ObjectMapper JSON = new ObjectMapper();

  /** A reject's {@code metadata}. */
  private record Origin(String generation) {}

  private MirrorRejects() {}

  public static String metadata(String generation) {
    return StoredJson.write(VERSION, new Origin(generation));
  }

  /** How many each table has. */
  public static Map<String, Long> count(PinnedTable rejects, String pipelineId) {
    Map<String, Long> counts = new TreeMap<>();
    forEach(rejects, pipelineId, row -> counts.merge(target(row), 1L, Long::sum));
    return counts;
  }

  /**
   * Removes those that a later copy has made needless. {@code generations} has each table's last.
   */
  public static void removeOlder(
      PinnedTable rejects, String pipelineId, Map<String, String> generations) {
    remove(
        rejects,
        row ->
            isOf(row, pipelineId)
                && generations.containsKey(target(row))
                && !generation(row).equals(generations.get(target(row))));
  }

  /**
   * Has the job read their rows again, and then removes them.
   *
   * @param file leaves the request for the job
   * @return how many there were
   */
  public static long replay(TableHandle handle, String pipelineId, Consumer<Request> file) {
    Map<String, Set<List<String>>> keys = new TreeMap<>();
    Set<String> whole = new TreeSet<>();
    Map<String, Instant> newest = new HashMap<>();
    long[] count = {0};
    PinnedTable before = CommitPriority.insist("read " + handle.name(), handle, table -> table);
    forEach(
        before,
        pipelineId,
        row -> {
          count[0]++;
          newest.merge(target(row), time(row), BinaryOperator.maxBy(Comparator.naturalOrder()));
          Set<List<String>> ofTable = keys.computeIfAbsent(target(row), any -> new HashSet<>());
          if (row.getField("metadata") == null
              || row.getField("key") == null
              || ofTable.size() >= MOST_ROWS) {
            whole.add(target(row));
          } else {
            ofTable.add(key(row));
          }
        });
    if (count[0] > 0) {
      Map<String, List<List<String>>> rows = new TreeMap<>();
      keys.forEach((table, ofTable) -> rows.put(table, List.copyOf(ofTable)));
      rows.keySet().removeAll(whole);
      file.accept(new Request(System.currentTimeMillis(), List.copyOf(whole), rows));
      // The job may have added rejects meanwhile, also for these rows.
      Predicate<Record> isAskedFor =
          row ->
              isOf(row, pipelineId)
                  && !time(row).isAfter(newest.getOrDefault(target(row), Instant.MIN))
                  && (whole.contains(target(row))
                      || (row.getField("key") != null
                          && keys.getOrDefault(target(row), Set.of()).contains(key(row))));
      CommitPriority.insist("replay " + handle.name(), handle, table -> remove(table, isAskedFor));
    }
    return count[0];
  }

  private static Optional<Snapshot> remove(PinnedTable rejects, Predicate<Record> unwanted) {
    return Records.remove(rejects.table(), unwanted)
        .map(update -> rejects.commit(update, made -> Map.of()));
  }

  private static Instant time(Record row) {
    return ((OffsetDateTime) row.getField("time")).toInstant();
  }

  private static void forEach(PinnedTable rejects, String pipelineId, Consumer<Record> action) {
    Schema columns =
        rejects.table().schema().select("source", "key", "target", "pipeline", "metadata", "time");
    try (CloseableIterable<Record> rows =
        Records.scan(rejects.table(), columns, Expressions.equal("pipeline", pipelineId))) {
      rows.forEach(
          row -> {
            if (isOf(row, pipelineId)) {
              action.accept(row);
            }
          });
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean isOf(Record row, String pipelineId) {
    return pipelineId.equals(row.getField("pipeline"))
        && row.getField("source") instanceof String stream
        && (StreamKind.isDatabase(stream) || StreamKind.of(stream) == StreamKind.COPY);
  }

  private static String target(Record row) {
    return String.valueOf(row.getField("target"));
  }

  /** Empty for a reject of 0.1.0, as for a mirror that has not been copied since. */
  private static String generation(Record row) {
    return row.getField("metadata") instanceof String json
        ? StoredJson.read("a reject's metadata", VERSION, Origin.class, json).generation()
        : "";
  }

  private static List<String> key(Record row) {
    try {
      return JSON.readTree(ByteBuffers.toByteArray((ByteBuffer) row.getField("key")))
          .valueStream()
          .map(JsonNode::asText)
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
