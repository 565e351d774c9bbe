package dev.calve.e2e.tables;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.calve.Events;
import dev.calve.WriteEvents;
import dev.calve.internal.column.PlainJson;
import dev.calve.internal.faults.Faults;
import dev.calve.internal.fixtures.Duck;
import dev.calve.internal.launcher.options.Catalogs;
import dev.calve.internal.launcher.options.FilesOptions;
import dev.calve.internal.ledger.RoutedTables;
import dev.calve.internal.table.TableHandle;
import dev.calve.testing.Cli;
import dev.calve.testing.EmbeddedRun;
import dev.calve.testing.Exec;
import dev.calve.testing.Scenario;
import dev.calve.testing.servers.Topic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.Create;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Several tables from one read. */
class TableListIT extends Scenario {
  private static final String ITEMS = " FROM events e CROSS JOIN UNNEST(e.items) AS i";
  private static final Map<String, String> QUERIES =
      Map.of(
          "db.items",
              "SELECT e.id, i.sku, 60 / i.qty AS share, u.tier"
                  + ITEMS
                  + " LEFT JOIN db.users u ON u.id = e.who",
          "db.sold", "SELECT i.sku, SUM(i.qty) AS qty" + ITEMS + " GROUP BY i.sku");
  private static final Map<String, String> DUCK =
      Map.of(
          "db.raw", "SELECT id FROM events",
          "db.items",
              "SELECT id, i.sku, 60 // i.qty, CASE who WHEN 1 THEN 'pro' END FROM events,"
                  + " UNNEST(items) AS u(i)",
          "db.sold", "SELECT i.sku, SUM(i.qty) FROM events, UNNEST(items) AS u(i) GROUP BY 1");
  private static final String REJECTS = "db.calve_rejects";
  private static final String ALL = "db.raw,db.items,db.sold";

  private final Random random = new Random(5);
  private final List<String> sent = new ArrayList<>();

  @BeforeEach
  void loadUsers() throws Exception {
    Path users = Files.writeString(folder.resolve("users.jsonl"), "{\"id\":1,\"tier\":\"pro\"}\n");
    startFiles(users, DIRECT, "--table=db.users", "--primaryKey=id").awaitEnd();
  }

  @Test
  void everyTableIsExactAfterKillsWithNoState() throws Exception {
    Topic topic = new Topic(3);
    send(topic, 20);

    for (String list : List.of("db.raw,db.items", ALL, "db.sold,db.items,db.raw")) {
      long before = warehouse.count("db.raw");
      Cli job = launch("kafka-to-iceberg", topic.flags(), flags(list, "--commitInterval=300ms"));
      job.until(
          "two more commits",
          () -> {
            send(topic, 5);
            return warehouse.count("db.raw") > before + 60
                && (!list.contains("sold") || warehouse.count("db.sold") > 0);
          });
      job.close();
    }
    start(topic, flags(ALL, "--stopAtEnd")).awaitEnd();
    assertExact("db.raw", "db.items", "db.sold");

    send(topic, 10);
    start(topic, flags(ALL, "--stopAtEnd")).awaitEnd();
    assertExact("db.raw", "db.items", "db.sold");
    assertThat(tablesOf("db.*")).containsExactlyInAnyOrder(ALL.split(","));
    assertThat(warehouse.rows(REJECTS)).isEmpty();
  }

  @Test
  void tableThatLeavesGoesOnWhereItWasAndOneThatIsDroppedIsFilledAnew() throws Exception {
    Path input = folder.resolve("orders.jsonl");
    append(input);
    startFiles(input, flags(ALL, DIRECT)).awaitEnd();
    append(input);
    startFiles(input, flags("db.raw,", DIRECT)).awaitEnd();
    assertThat(warehouse.count("db.raw")).isEqualTo(sent.size());

    append(input);
    warehouse.catalog().dropTable(TableIdentifier.parse("db.items"));
    startFiles(input, flags(ALL, DIRECT)).awaitEnd();

    assertExact("db.raw", "db.items", "db.sold");
  }

  @Test
  void rollbackIsNoticedThoughTheTableJoinsAnotherRead() throws Exception {
    Path input = folder.resolve("orders.jsonl");
    append(input);
    startFiles(input, flags("db.sold,", DIRECT)).awaitEnd();
    startFiles(input, flags("db.sold,db.raw", DIRECT, "--maintenance=off")).awaitEnd();
    long earlier = warehouse.table("db.raw").currentSnapshot().snapshotId();
    append(input);
    startFiles(input, flags("db.raw,", DIRECT, "--maintenance=off")).awaitEnd();
    startFiles(input, flags("db.sold,", DIRECT)).awaitEnd();

    warehouse.table("db.raw").manageSnapshots().rollbackTo(earlier).commit();

    assertRefused(input, "rolled back", flags("db.sold,db.raw"));
  }

  @Test
  void totalsThatAKilledJobOwesArePaidBeforeTheListChanges() throws Exception {
    Path input = folder.resolve("orders.jsonl");
    append(input);
    startFiles(input, flags(ALL, DIRECT, "--maintenance=off")).awaitEnd();
    append(input);
    warehouse.setFaults(
        new Faults() {
          @Override
          public void commit(String table, Runnable land) {
            if (table.equals("db.sold")) {
              throw new IllegalStateException("The catalog is down.");
            }
            land.run();
          }
        });
    try (EmbeddedRun job = startFiles(input, flags(ALL, FLINK, "--maintenance=off"))) {
      job.until("the other tables", () -> warehouse.count("db.raw") == sent.size());
    }
    warehouse.setFaults(Faults.NONE);

    startFiles(input, flags("db.raw,db.sold", DIRECT)).awaitEnd();

    assertExact("db.raw", "db.items", "db.sold");
  }

  @Test
  void jobWithAnOldListStopsRatherThanSkipATable() throws Exception {
    Topic topic = new Topic(1);
    send(topic, 10);
    start(topic, flags("db.raw,", DIRECT, "--stopAtEnd")).awaitEnd();
    start(topic, flags("db.raw,db.sold", DIRECT, "--stopAtEnd")).awaitEnd();
    // Only this launch joins the two reads, and the job that runs meanwhile has the old list.
    EmbeddedRun old = start(topic, flags("db.raw,", FLINK));
    start(topic, flags("db.raw,db.sold", DIRECT, "--stopAtEnd")).awaitEnd();

    send(topic, 10);

    assertThat(old.awaitRefusal()).contains("another launch has changed their list");
    start(topic, flags("db.raw,db.sold", DIRECT, "--stopAtEnd")).awaitEnd();
    assertExact("db.raw", "db.sold");
  }

  @Test
  void inputWithNoPositionsGivesANewTableWhatComesFromThenOn() throws Exception {
    write("db.a,", 1);
    write("db.b,db.a", 2);
    write("db.b,", 3);
    write("db.a,db.b", 4);

    assertThat(warehouse.ids("db.a")).containsExactly(1L, 2L, 4L);
    assertThat(warehouse.ids("db.b")).containsExactly(2L, 3L, 4L);
    assertThatThrownBy(() -> write("db.c,db.d", 5))
        .hasMessageContaining("that is the id of the list db.a,db.b");
  }

  @Test
  void rejectNamesItsTableAndIsReplayedOnlyThere() throws Exception {
    sent.add(
        "{\"id\":0,\"who\":1,\"items\":[{\"sku\":\"a\",\"qty\":2},{\"sku\":\"b\",\"qty\":0}]}");
    Path input =
        Files.writeString(folder.resolve("orders.jsonl"), sent.get(0) + "\nnot JSON\nnor this\n");
    startFiles(input, flags(ALL, DIRECT)).awaitEnd();
    assertThat(warehouse.rows(REJECTS))
        .filteredOn(row -> row.getField("reason").equals("expression"))
        .extracting(row -> row.getField("target"))
        .containsExactly("db.items");
    assertThat(warehouse.count("db.items")).isZero();

    String[] mended = flags(ALL);
    mended[1] = mended[1].replace("60 / i.qty", "60 / NULLIF(i.qty, 0)");
    launch("replay", List.of(), mended).exits(0);

    assertExact("db.raw", "db.items", "db.sold");
    assertThat(warehouse.rows(REJECTS))
        .hasSize(6)
        .allMatch(row -> row.getField("reason").equals("malformed"));
  }

  @Test
  void whatWouldDoubleRowsOrCannotWorkIsRefusedBeforeAnyTableIsMade() throws Exception {
    Path input = folder.resolve("orders.jsonl");
    append(input);

    assertRefused(input, "the pipeline 'db.users' has filled it", flags("db.raw,db.users"));
    assertRefused(input, "each once", "--table=db.raw,db.RAW");
    assertRefused(input, "no placeholders", "--table=db.raw,db.{kind}");
    assertRefused(input, "NAMESPACE.NAME", "--table=db.raw,items");
    assertRefused(
        input,
        "the --sql of db.b",
        "--table=db.raw,db.b",
        "--tables={\"db.b\":{\"sql\":\"SELECT nope FROM events\"}}");
    assertRefused(
        input,
        "routed tables share one query",
        "--table=db.{id}",
        "--tables={\"db.b\":{\"sql\":\"SELECT id FROM events\"}}");
    assertThat(warehouse.catalog().tableExists(TableIdentifier.parse("db.raw"))).isFalse();

    startFiles(input, flags("db.raw,", DIRECT)).awaitEnd();
    assertRefused(input, "give that pipeline's --table", "--table=db.raw");
  }

  private Cli launch(String command, List<String> source, String... flags) throws IOException {
    return track(
        new Cli(
            folder,
            Map.of(),
            Exec.args(command, "--warehouse=" + warehouse.folder, source, flags)));
  }

  private void write(String list, long id) throws Exception {
    FilesOptions options = options(FilesOptions.class, List.of("--input=none"), DIRECT);
    Pipeline pipeline = Pipeline.create(options);
    pipeline
        .apply(Create.of("{\"id\":" + id + "}"))
        .apply(Events.fromText())
        .apply(WriteEvents.to(list).withCatalog(Catalogs.from(options)));
    start(pipeline).awaitEnd();
  }

  private void assertRefused(Path input, String message, String... flags) {
    assertThatThrownBy(() -> startFiles(input, flags)).hasMessageContaining(message);
  }

  private static String[] flags(String list, String... more) {
    Map<String, Map<String, String>> tables = new TreeMap<>();
    QUERIES.keySet().stream()
        .filter(list::contains)
        .forEach(name -> tables.put(name, Map.of("sql", QUERIES.get(name))));
    return Stream.concat(
            Stream.of("--table=" + list, "--tables=" + PlainJson.write(tables)), Stream.of(more))
        .toArray(String[]::new);
  }

  private Set<String> tablesOf(String pipelineId) {
    return RoutedTables.read(new TableHandle(warehouse::catalog, REJECTS).load(), pipelineId)
        .uuids()
        .keySet();
  }

  private void assertExact(String... tables) throws Exception {
    try (Duck duck =
        new Duck(folder, "id:'BIGINT',who:'BIGINT',items:'STRUCT(sku TEXT,qty BIGINT)[]'", sent)) {
      for (String name : tables) {
        assertThat(
                name.equals("db.raw")
                    ? warehouse.ids(name).stream().map(String::valueOf).sorted().toList()
                    : Duck.rowsOf(warehouse.table(name)))
            .as(name)
            .isEqualTo(duck.query(DUCK.get(name)));
      }
    }
  }

  private void send(Topic topic, int count) {
    IntStream.range(0, count)
        .forEach(i -> topic.sendKeyed(String.valueOf(sent.size()), order().getBytes(UTF_8)));
  }

  private void append(Path input) throws IOException {
    Files.write(
        input,
        Stream.generate(this::order).limit(10).toList(),
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
  }

  private String order() {
    List<String> items =
        Stream.generate(
                () ->
                    "{\"sku\":\"s%d\",\"qty\":%d}"
                        .formatted(random.nextInt(5), 1 + random.nextInt(6)))
            .limit(random.nextInt(4))
            .toList();
    sent.add(
        "{\"id\":%d,\"who\":%d,\"items\":%s}".formatted(sent.size(), random.nextInt(3), items));
    return sent.get(sent.size() - 1);
  }
}
