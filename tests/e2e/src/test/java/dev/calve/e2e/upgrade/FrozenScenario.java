package dev.calve.e2e.upgrade;

import static dev.calve.testing.Exec.args;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.util.stream.Collectors.joining;

import dev.calve.Events;
import dev.calve.e2e.LineSource;
import dev.calve.internal.column.PlainJson;
import dev.calve.internal.fixtures.Json;
import dev.calve.internal.fixtures.ScratchJob;
import dev.calve.internal.fixtures.ScratchTable;
import dev.calve.internal.launcher.job.Job;
import dev.calve.internal.launcher.job.Sources;
import dev.calve.internal.launcher.options.FilesOptions;
import dev.calve.internal.launcher.options.SinkOptions;
import dev.calve.internal.ledger.History;
import dev.calve.internal.ledger.Ledger;
import dev.calve.testing.EmbeddedRun;
import dev.calve.testing.Scenario;
import dev.calve.testing.servers.Daemon;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.beam.sdk.io.Read;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PBegin;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The jobs that {@link FreezeFormats} runs, and that later versions must be able to go on with. */
abstract class FrozenScenario extends Scenario {
  static final String VERSIONS = "dev.calve.e2e.upgrade.Frozen#versions";
  static final String TABLE = "db.events";
  static final String REJECTS = "db.events_rejects";
  static final String INPUT = Frozen.ROOT + "input/";

  /** Removes {@code --experiments}, which the other tests set and users do not. */
  static final String AS_USERS_RUN_IT = "experiments";

  /** A table keeps the text of its aggregates and filters, so this has many kinds of them. */
  static final String TOTALS =
      """
      SELECT region, DATE_TRUNC('hour', ts) AS ts_hour, COUNT(*) AS records,
        COUNT(DISTINCT n) AS kinds, SUM(n) AS sum_n, SUM(price) AS sum_price, AVG(x) AS avg_x,
        MIN(tag) AS min_tag, MAX(price) AS max_price, COUNT(*) FILTER (WHERE x < 2) AS small_x
      FROM events
      WHERE n BETWEEN 1 AND 99 AND UPPER(region) IN ('EU', 'US') AND tag NOT LIKE 'test%'
        AND CASE WHEN x IS NULL THEN 0 ELSE ROUND(ABS(x)) * 2 END < CAST(n + 100 AS DOUBLE)
        AND EXTRACT(YEAR FROM ts + INTERVAL '1' DAY) > 2000
      GROUP BY region, DATE_TRUNC('hour', ts)\
      """;

  static final String SINCE_TWO = "dev.calve.e2e.upgrade.Frozen#sinceVersionTwo";
  private static final String ITEMS = " FROM events e CROSS JOIN UNNEST(e.items) AS i";

  private static final Map<String, String> QUERIES =
      Map.of(
          "db.items", "SELECT e.id, i.sku, u.tier" + ITEMS + " JOIN db.users u ON u.id = e.who",
          "db.sold",
              "SELECT i.sku, APPROX_COUNT_DISTINCT(e.who) AS buyers" + ITEMS + " GROUP BY i.sku");

  @TempDir Path store;

  @RegisterExtension
  final ScratchTable table = new ScratchTable(any -> Frozen.catalog(store, "lake"));

  @RegisterExtension
  final ScratchTable source = new ScratchTable(any -> Frozen.catalog(store, "source"));

  final ScratchJob job = new ScratchJob(table);

  @BeforeEach
  void mount() {
    Frozen.mount(store);
    FrozenFileIO.crashCommitsTo(null);
  }

  EmbeddedRun loadFiles(String... flags) {
    return start(
        Job.of(options(FilesOptions.class, flags("--input=" + INPUT), flags), Sources::files)
            .build());
  }

  EmbeddedRun loadLines(String... flags) {
    return start(
        Job.of(options(SinkOptions.class, flags(), flags), any -> new ReadLines()).build());
  }

  /** Loads orders into some of the tables that have a query, and into db.raw. */
  void loadList(String... tables) throws Exception {
    Map<String, Map<String, String>> settings = new TreeMap<>();
    Stream.of(tables).forEach(name -> settings.put(name, Map.of("sql", QUERIES.get(name))));
    loadFiles(
            DIRECT,
            "--table=db.raw," + String.join(",", tables),
            "--tables=" + PlainJson.write(settings))
        .awaitEnd();
  }

  static String order(int id, int who, String sku) {
    return "{'id':%d,'who':%d,'items':[{'sku':'%s'}]}".formatted(id, who, sku);
  }

  /** Starts the launcher in a process of its own, with the flags for {@link #table}. */
  Daemon launch(String command, Object... more) throws IOException {
    return launch(List.of(), command, more);
  }

  /** Runs a job to the first commit to a table before which a condition holds, and kills it. */
  void killWhen(String name, Callable<Boolean> condition, String command, Object... more)
      throws IOException {
    Path paused = Frozen.path(FrozenFileIO.PAUSED);
    String location = Frozen.ROOT + "lake/" + name.replace('.', '/');
    try (Daemon run =
        launch(List.of("-D" + FrozenFileIO.PAUSES_IN + "=" + location), command, more)) {
      run.until(
          "the commit to stop at",
          () -> Files.exists(paused) && (condition.call() || !Files.deleteIfExists(paused)));
    }
    Files.delete(paused);
  }

  Ledger ledger(String anchor, String pipelineId) {
    return table
        .handle(anchor)
        .find()
        .map(found -> History.read(found, pipelineId).ledger())
        .orElse(Ledger.EMPTY);
  }

  Table load(String name) {
    return table.catalog().get().loadTable(TableIdentifier.parse(name));
  }

  List<String> rows(String name, String... columns) throws IOException {
    return table.rows(name).stream()
        .map(
            row ->
                Stream.of(columns).map(c -> String.valueOf(row.getField(c))).collect(joining(" ")))
        .sorted()
        .toList();
  }

  private Daemon launch(List<String> properties, String command, Object... more)
      throws IOException {
    Map<String, String> byName = new LinkedHashMap<>();
    args(flags(), args(more)).forEach(flag -> byName.put(flag.replaceAll("^--|=.*", ""), flag));
    return track(
        Release.start(
            Files.createTempFile(folder, "job", ".txt"),
            args(properties, "-D" + Frozen.MOUNT + "=" + store),
            args(
                command, byName.values().stream().filter(flag -> flag.startsWith("--")).toList())));
  }

  /** The flags of a job that writes to {@link #table}. */
  List<String> flags(String... more) {
    String[] common = {
      "--table=" + TABLE,
      "--catalogProperties=" + PlainJson.write(table.destination().catalog().properties()),
      "--jobName=frozen",
      // Files that wait in an archive grow older with each run of the tests.
      "--maxPendingAge=36500d"
    };
    return List.of(ArrayUtils.addAll(common, more));
  }

  static String sale(String region, String time, int n, double x, String price, String tag) {
    return "{'region':'%s','ts':'2025-03-01T%s:00Z','n':%d,'x':%s,'price':%s,'tag':'%s'}"
        .formatted(region, time, n, x, price, tag);
  }

  static void append(String location, String... lines) throws IOException {
    Path file = Frozen.path(location);
    Files.createDirectories(file.getParent());
    try (OutputStream plain = Files.newOutputStream(file, CREATE, APPEND);
        OutputStream out = location.endsWith(".gz") ? new GZIPOutputStream(plain) : plain) {
      out.write(Json.bytes(String.join("\n", lines) + "\n"));
    }
  }

  private static final class ReadLines extends PTransform<PBegin, Events> {
    private static final long serialVersionUID = 1L;

    @Override
    public Events expand(PBegin begin) {
      return begin.apply("Lines", Read.from(new LineSource())).apply("Events", Events.fromText());
    }
  }
}
