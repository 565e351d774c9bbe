package dev.calve.internal.sql;

import static dev.calve.internal.sql.Queries.assertBadOption;
import static dev.calve.internal.sql.Queries.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.internal.fixtures.Duck;
import dev.calve.internal.fixtures.ScratchJob;
import dev.calve.internal.fixtures.ScratchTable;
import dev.calve.internal.schema.query.Aggregation;
import dev.calve.internal.schema.query.QueryPlanner;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ApproxCountDistinctTest {
  private static final String SQL = "SELECT APPROX_COUNT_DISTINCT(id) AS n FROM events";
  private static final String COLUMNS = "id:long,s:string";

  /** Where a sketch's version is in the state of {@link #SQL}. */
  private static final int VERSION_AT = 13;

  @RegisterExtension final ScratchTable table = new ScratchTable();
  private final Aggregation query = (Aggregation) Queries.plan(SQL, COLUMNS, null);

  @ParameterizedTest
  @ValueSource(ints = {1, 100, 1_530, 1_540, 20_000, 300_000})
  void estimateIsCloseAndTheSameInAnyOrderAndBatches(int count) {
    List<String> records =
        new ArrayList<>(IntStream.range(0, count).mapToObj(id -> "{'id':" + id + "}").toList());
    Aggregation.Groups atOnce = groupsOf(records);
    records.addAll(List.copyOf(records.subList(0, count / 2)));
    Collections.shuffle(records, new Random(count));
    Aggregation.Groups merged = query.newGroups();
    int batch = 1 + count / 7;
    for (int from = 0; from < records.size(); from += batch) {
      Aggregation.Groups next =
          groupsOf(records.subList(from, Math.min(records.size(), from + batch)));
      merged.forEach(next::merge);
      merged = next;
    }

    assertThat(stateOf(merged).length).isLessThan(8_500);
    assertThat(estimate(merged))
        .isEqualTo(estimate(atOnce))
        .isBetween(Math.round(count * 0.975), Math.round(count * 1.025));
  }

  @Test
  void tableKeepsTheSketchBetweenRuns() {
    table.sql(
        "SELECT APPROX_COUNT_DISTINCT(s) AS a, COUNT(DISTINCT s) AS e, APPROX_COUNT_DISTINCT(s)"
            + " FILTER (WHERE id > 0) AS f FROM events",
        COLUMNS);
    ScratchJob job = new ScratchJob(table);

    job.send("{'s':'a'}", "{'s':''}", "{}").run();
    job.send("{'s':'a'}", "{'s':'b'}").run();

    assertThat(Duck.rowsOf(table.iceberg())).containsExactly("3 | 3 | 0");
  }

  @Test
  void deletesAreRefused() {
    BitSet first = new BitSet();
    first.set(0);

    assertBadOption(
        () -> QueryPlanner.find().plan(SQL, Queries.schema(COLUMNS), null, true), "COUNT(DISTINCT");
    assertRefused(
        () ->
            query
                .newGroups()
                .add(Queries.decode(query, List.of("{'id':1}")), first, Long.MIN_VALUE),
        "COUNT(DISTINCT");
  }

  /** Tables keep these bytes, and the library must go on hashing values in the same way. */
  @Test
  void storedFormStaysAndANewerOrDamagedOneIsRefused() {
    Aggregation.Groups groups = groupsOf(List.of("{'id':7}"));
    byte[] key = groups.keys().get(0);
    byte[] newer = stateOf(groups);
    newer[VERSION_AT]++;
    byte[] damaged = stateOf(groups);
    Arrays.fill(damaged, VERSION_AT + 1 + Integer.BYTES, damaged.length, (byte) -1);

    assertThat(HexFormat.of().formatHex(stateOf(groups)))
        .isEqualTo("025f8925730000000000000001010000000c0201070e030801001dfcae04");
    assertRefused(() -> groups.merge(key, newer), "Upgrade");
    assertRefused(() -> groups.merge(key, damaged), "another program");
  }

  private Aggregation.Groups groupsOf(List<String> records) {
    Aggregation.Groups groups = query.newGroups();
    assertThat(groups.add(Queries.decode(query, records), new BitSet(), Long.MIN_VALUE)).isEmpty();
    return groups;
  }

  private long estimate(Aggregation.Groups groups) {
    return (Long) Queries.values(query, groups.finish(groups.keys()), 0).get(0);
  }

  private static byte[] stateOf(Aggregation.Groups groups) {
    List<byte[]> states = new ArrayList<>();
    groups.forEach((key, state) -> states.add(state));
    return states.get(0);
  }
}
