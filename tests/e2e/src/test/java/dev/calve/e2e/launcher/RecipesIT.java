package dev.calve.e2e.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.calve.internal.fixtures.Duck;
import dev.calve.sandbox.Checkout;
import dev.calve.testing.Cli;
import dev.calve.testing.Exec;
import dev.calve.testing.Run;
import dev.calve.testing.Scenario;
import dev.calve.testing.servers.DatabaseServer;
import dev.calve.testing.servers.SourceDatabase;
import dev.calve.testing.servers.Topic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;

/**
 * Runs the commands in the manual's tutorial and recipes, with the addresses of this test's
 * servers.
 */
class RecipesIT extends Scenario {
  private final Map<String, String> replacements = new HashMap<>();

  @Test
  void tutorial() throws Exception {
    String output = runScripts(Files.readString(Checkout.root().resolve("docs/tutorial.md")));

    assertThat(output).contains("SPRING", "wrong_type", "--columnTypes='user:string'", "Healthy");
    assertThat(warehouse.rows("shop.orders"))
        .extracting(row -> row.getField("user"), row -> row.getField("price"))
        .containsExactlyInAnyOrder(
            tuple("7", 10.0), tuple("8", 25.0), tuple("7", 4.5), tuple("guest", 8.0));
    assertThat(Duck.rowsOf(warehouse.table("shop.hourly")))
        .containsExactly("2025-03-01T09:00 | 1 | 10", "2025-03-01T10:00 | 3 | 37.5");
  }

  @Test
  void reprocessingReplacesOneDayAndLeavesTheOthers() throws Exception {
    Topic topic = topic("clicks");
    for (String day : List.of("02-28", "03-01", "03-02")) {
      topic.sendRaw("{\"ts\":\"2025-%sT00:00:00Z\",\"page\":\"Home\"}".formatted(day));
    }
    start(topic, "--table=db.clicks", "--stopAtEnd").awaitEnd();

    runScripts(section("Reprocess a day"));

    assertThat(Duck.rowsOf(warehouse.table("db.clicks")))
        .containsExactly(
            "2025-02-28T00:00 | 'Home'", "2025-03-01T00:00 | 'home'", "2025-03-02T00:00 | 'Home'");
  }

  @Test
  void ordersToThreeTables() throws Exception {
    String title = "Orders to raw, items and daily totals";
    Files.writeString(
        folder.resolve("orders.yaml"),
        StringUtils.substringBetween(section(title), "```yaml\n", "```"));
    Topic topic = topic("orders");
    ZoneId zone = ZoneId.of("America/New_York");
    LocalDate recent = LocalDate.now(zone).minusDays(2);
    LocalDate old = recent.minusDays(40);
    String order =
        "{'id':%d,'ts':'%s','customer':%d,'items':[{'sku':'a','qty':2},{'sku':'b','qty':%1$d}]}"
            .replace('\'', '"');
    topic.sendRaw(order.formatted(1, old.atTime(23, 30).atZone(zone).toInstant(), 7));
    topic.sendRaw(order.formatted(2, recent.atTime(0, 30).atZone(zone).toInstant(), 7));
    topic.sendRaw(order.formatted(3, recent.atTime(23, 30).atZone(zone).toInstant(), 7));
    topic.sendRaw(order.formatted(4, recent.atTime(23, 45).atZone(zone).toInstant(), 8));
    List<String> commands = commands(title);
    try (DatabaseServer server = DatabaseServer.postgres("logical")) {
      SourceDatabase db = new SourceDatabase(server);
      replacements.put("postgresql://calve:${env:PASSWORD}@localhost/shop", db.url());
      db.execute(
          "CREATE TABLE customers (id int PRIMARY KEY, country text)",
          "INSERT INTO customers VALUES (7, 'NL')");
      run(commands.get(0), "--stopAtEnd").exits(0);
    }

    run(commands.get(1), "--stopAtEnd").exits(0);

    assertThat(warehouse.ids("sales.raw")).containsExactly(2L, 3L, 4L);
    assertThat(warehouse.rows("sales.items"))
        .extracting(row -> Duck.text(Stream.of("id", "sku", "country").map(row::getField).toList()))
        .containsExactlyInAnyOrder(
            "2 | 'a' | 'NL'",
            "2 | 'b' | 'NL'",
            "3 | 'a' | 'NL'",
            "3 | 'b' | 'NL'",
            "4 | 'a' | null",
            "4 | 'b' | null");
    assertThat(Duck.rowsOf(warehouse.table("sales.daily")))
        .containsExactly(
            old.atStartOfDay() + " | 'NL' | 3",
            recent.atStartOfDay() + " | 'NL' | 9",
            recent.atStartOfDay() + " | null | 6");
  }

  @Test
  void clickstream() throws Exception {
    Topic topic = topic("clicks");
    for (int seconds : new int[] {5, 90, 400, -1}) {
      topic.sendRaw(
          "{\"user_id\":7,\"event_time\":\"2025-03-01T10:15:00.000123Z\",\"duration_seconds\":"
              + seconds
              + ",\"page\":{\"url\":\"https://Shop.example.com/a\"}}");
    }

    run(commands("A clickstream").get(0), "--stopAtEnd").exits(0);

    String start = "7 | 2025-03-01T10:15:00.000123 | 'shop.example.com' | 10 | ";
    assertThat(Duck.rowsOf(warehouse.table("web.visits")))
        .containsExactly(start + "'high'", start + "'low'", start + "'medium'");
  }

  @Test
  void orders() throws Exception {
    try (DatabaseServer server = DatabaseServer.postgres("logical")) {
      SourceDatabase db = new SourceDatabase(server);
      replacements.put("postgresql://calve:${env:PASSWORD}@localhost/shop", db.url());
      db.execute(
          "CREATE TABLE orders (id int PRIMARY KEY, region text, amount numeric(9,2), placed"
              + " timestamptz)",
          "INSERT INTO orders VALUES (1, 'eu', 5, '2025-03-01 10:00:10Z'), (2, 'us', 7, '2025-03-01"
              + " 10:00:20Z'), (3, 'eu', 2.5, '2025-03-01 10:00:59Z')");
      List<String> commands = commands("Sales by region and minute");

      try (Cli mirror = run(commands.get(0), "--commitInterval=500ms")) {
        mirror.until("the mirror", () -> warehouse.count("shop.orders") == 3);
        Cli sales = run(commands.get(1), "--commitInterval=500ms", "--pollInterval=200ms");
        awaitRows(
            sales,
            "shop.sales",
            "'eu' | 2025-03-01T10:00 | 2 | 7.5",
            "'us' | 2025-03-01T10:00 | 1 | 7");
        db.execute(
            "UPDATE orders SET amount = 6 WHERE id = 1",
            "DELETE FROM orders WHERE id = 2",
            "INSERT INTO orders VALUES (4, 'eu', 1, '2025-03-01 10:01:00Z')");
        awaitRows(
            sales,
            "shop.sales",
            "'eu' | 2025-03-01T10:00 | 2 | 8.5",
            "'eu' | 2025-03-01T10:01 | 1 | 1");
      }
    }
  }

  @Test
  void backfill() throws Exception {
    Topic topic = topic("events");
    Path archive = Files.createDirectory(folder.resolve("archive"));
    Files.write(
        archive.resolve("old.jsonl"),
        LongStream.range(0, 10).mapToObj(id -> new String(Topic.event(id), UTF_8)).toList());
    LongStream.range(6, 15).forEach(id -> topic.sendRaw(new String(Topic.event(id), UTF_8)));
    List<String> commands = commands("Files first, and then Kafka");

    run(commands.get(0)).exits(0);
    run(commands.get(1), "--stopAtEnd").exits(0);

    assertThat(warehouse.ids("db.events")).isEqualTo(LongStream.range(0, 15).boxed().toList());
  }

  @Test
  void chain() throws Exception {
    Topic topic = topic("signups");
    topic.sendRaw("{\"id\":1,\"email\":\" Ada@Example.com\",\"age\":\"36\"}");
    topic.sendRaw("{\"id\":2,\"email\":\"nobody\",\"age\":\"20\"}");
    topic.sendRaw("{\"id\":3,\"email\":\"bo@example.com\",\"age\":\"old\"}");
    List<String> commands = commands("From raw to clean");

    run(commands.get(0), "--stopAtEnd").exits(0);
    run(commands.get(1), "--stopAtEnd").exits(0);

    assertThat(warehouse.count("raw.signups")).isEqualTo(3);
    assertThat(Duck.rowsOf(warehouse.table("clean.users")))
        .containsExactly("1 | 'ada@example.com' | 36");
    assertThat(warehouse.rows("clean.users_rejects"))
        .extracting(row -> row.getField("reason"))
        .containsExactly("expression");
  }

  private Topic topic(String name) throws Exception {
    Topic topic = new Topic(1);
    replacements.put("localhost:9092", topic.broker.kafka.bootstrapServers());
    replacements.put("--topics=" + name, "--topics=" + topic.name);
    return topic;
  }

  private void awaitRows(Run run, String table, String... rows) {
    run.until(
        Arrays.toString(rows),
        () ->
            warehouse.count(table) > 0
                && Duck.rowsOf(warehouse.table(table)).equals(List.of(rows)));
  }

  /** The commands in a section of the manual, without {@code ./calve}. */
  private static List<String> commands(String title) throws IOException {
    return List.of(StringUtils.substringsBetween(section(title), "```sh\n./calve ", "\n```"));
  }

  private static String section(String title) throws IOException {
    return Files.readString(Checkout.root().resolve("docs/recipes.md"))
        .split("## " + title + "\n", -1)[1]
        .split("\n## ", -1)[0];
  }

  /** Runs all shell blocks of a text as they stand, and returns what they print. */
  private String runScripts(String text) throws Exception {
    Files.createSymbolicLink(folder.resolve("calve"), Checkout.root().resolve("calve"));
    String script = String.join("", StringUtils.substringsBetween(text, "```sh\n", "```"));
    return Exec.run(
        0,
        folder,
        Map.of("CALVE_JAVA_OPTS", Cli.javaOptions(folder)),
        List.of("bash", "-ec", local(script)));
  }

  private String local(String command) {
    String local = command;
    for (Map.Entry<String, String> each : replacements.entrySet()) {
      local = local.replace(each.getKey(), each.getValue());
    }
    return local;
  }

  private Cli run(String command, String... more) throws Exception {
    String words =
        Exec.run(0, folder, Map.of(), List.of("bash", "-c", "printf '%s\\0' " + local(command)));
    return track(new Cli(folder, Map.of(), List.of(ArrayUtils.addAll(words.split("\0", 0), more))));
  }
}
