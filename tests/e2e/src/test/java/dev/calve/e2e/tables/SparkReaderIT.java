package dev.calve.e2e.tables;

import static dev.calve.testing.Exec.args;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.calve.internal.faults.OtherEngine;
import dev.calve.sandbox.Checkout;
import dev.calve.testing.Programs;
import dev.calve.testing.Scenario;
import dev.calve.testing.servers.Daemon;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

/** What Spark reads of upserted, compacted and retyped tables, compared with what was sent. */
class SparkReaderIT extends Scenario {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);
  private static final String FLAT =
      "id,part,ok,small,ratio,cents,huge,day,at,local,uid,bytes,price";
  private static final String TYPES =
      "--columnTypes=id:long,part:string,ok:boolean,small:int,ratio:float,cents:decimal(9,2),"
          + "huge:decimal(38,10),day:date,at:timestamptz,local:timestamp,uid:uuid,bytes:binary,"
          + "tags:map<string,list<long>>";
  private static final String UNMAINTAINED = "--maintenance=off";

  /** The rows that each query must give. */
  private final Map<String, List<JsonNode>> expected = new LinkedHashMap<>();

  @Test
  void everyValueIsRightAfterUpsertsCompactionAndAChangeOfType() throws Exception {
    build(2, FileFormat.PARQUET);
    build(3, FileFormat.PUFFIN);

    List<String> answers = askSpark(List.copyOf(expected.keySet()));

    assertThat(answers).hasSameSizeAs(expected.keySet());
    Iterator<String> next = answers.iterator();
    for (Map.Entry<String, List<JsonNode>> query : expected.entrySet()) {
      assertThat(JSON.readTree(next.next()).valueStream().toList())
          .as(query.getKey())
          .usingElementComparator((a, b) -> a.equals(SparkReaderIT::compareValues, b) ? 0 : 1)
          .containsExactlyElementsOf(query.getValue());
    }
  }

  private void build(int version, FileFormat deletes) throws Exception {
    Loads table = new Loads(version);
    table.load(IntStream.range(0, 60), "", UNMAINTAINED);
    // Some rows are replaced in the commit that adds them, and some files lose rows twice.
    table.load(IntStream.of(1, 2, 3, 30, 60, 61, 60), "", UNMAINTAINED);
    table.load(IntStream.of(2, 4, 5, 61), "", UNMAINTAINED);
    assertThat(table.deleteFormats()).containsOnly(deletes);
    table.expectRows();

    table.load(IntStream.of(6, 7), "");
    assertThat(table.deleteFormats()).isEmpty();
    table.expectRows();

    table.load(IntStream.of(8, 9, 62), ".5", UNMAINTAINED);
    assertThat(List.of("price", "user.score", "items.element.count"))
        .map(warehouse.table(table.name).schema()::findType)
        .containsOnly(Types.DoubleType.get());
    table.load(IntStream.of(9, 10, 11), ".25", UNMAINTAINED);
    assertThat(table.deleteFormats()).containsOnly(deletes);
    table.expectRows();
    // The first needs right bounds for the new column, and the second the table's current schema.
    table.expect(
        "SELECT * FROM %s WHERE price > 500.1",
        row -> row.get("price").asDouble() > 500.1 ? row : null);
    table.expect("SELECT * FROM %s", row -> row);
  }

  /** One table, and the newest row that it was sent for each key. */
  private final class Loads {
    private final int version;
    private final String name;
    private final Map<Integer, ObjectNode> rows = new TreeMap<>();
    private int sent;

    Loads(int version) {
      this.version = version;
      this.name = "db.v" + version;
    }

    void load(IntStream ids, String fraction, String... flags) throws Exception {
      List<String> lines = new ArrayList<>();
      for (int id : ids.toArray()) {
        rows.put(id, row(id, ++sent, fraction));
        lines.add(rows.get(id).toString());
      }
      Path file = Files.write(folder.resolve(name + sent + ".jsonl"), lines);
      List<String> all =
          args(
              DIRECT,
              "--table=" + name,
              "--formatVersion=" + version,
              TYPES,
              "--primaryKey=id",
              "--partitionBy=part",
              flags);
      startFiles(file, all.toArray(String[]::new)).awaitEnd();
      assertThat(warehouse.count(name + "_rejects")).isZero();
    }

    List<FileFormat> deleteFormats() {
      return OtherEngine.tasks(warehouse.table(name)).stream()
          .flatMap(task -> task.deletes().stream())
          .map(DeleteFile::format)
          .toList();
    }

    /** Spark has one reader for flat columns, and another as soon as one is nested. */
    void expectRows() {
      String from =
          " FROM %s VERSION AS OF " + warehouse.table(name).currentSnapshot().snapshotId();
      expect("SELECT *" + from, row -> row);
      expect("SELECT " + FLAT + from, row -> row.deepCopy().retain(FLAT.split(",")));
    }

    /** {@code result} gives null for a row that the query leaves out. */
    void expect(String query, UnaryOperator<ObjectNode> result) {
      expected.put(
          query.formatted(name) + " ORDER BY id",
          rows.values().stream().<JsonNode>map(result).filter(Objects::nonNull).toList());
    }
  }

  /** Spelled as Spark prints it, with no field for a null. Each {@code n} gives other values. */
  private static ObjectNode row(int id, int n, String fraction) throws IOException {
    String number = n * 10 + fraction;
    String sparse = "'id':%d,'part':'%s','price':%s".formatted(id, n % 2 == 0 ? "a" : "b", number);
    String rest =
        """
        'ok':%1$b,'small':-%2$d,'ratio':%2$d.5,'cents':-%2$d.01,'huge':%2$d000000000000000000000.0000000001,
        'day':'%3$d-12-31','at':'%3$d-12-31T23:59:59.999999Z','local':'%3$d-01-01T00:00:00.000001',
        'uid':'f79c3e09-677c-4bbd-a479-%2$012d','bytes':'%2$04d',
        'user':{'name':'h\\u00e9 %2$d','score':%4$s},'tags':{'none':[],'k%2$d':[%2$d,null]},
        'items':[{'sku':'s%2$d','count':%4$s},null,{'sku':'t'}]
        """
            .formatted(n % 3 == 0, n, 1940 + n, number);
    String empty = "'user':{'name':''},'tags':{},'items':[]";
    String text = n % 7 == 0 ? sparse : sparse + "," + (n % 11 == 0 ? empty : rest);
    return (ObjectNode) JSON.readTree("{" + text.replace('\'', '"') + "}");
  }

  private static int compareValues(JsonNode a, JsonNode b) {
    return a.isNumber() && b.isNumber()
        ? a.decimalValue().compareTo(b.decimalValue())
        : a.equals(b) ? 0 : 1;
  }

  private List<String> askSpark(List<String> queries) throws Exception {
    Path target = Checkout.root().resolve("tests/spark/target");
    List<String> java =
        Daemon.java(
            "--add-opens=java.base/java.nio=ALL-UNNAMED",
            "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
            "-Dfile.encoding=UTF-8",
            "-Djava.io.tmpdir=" + folder,
            "-cp",
            target.resolve("classes")
                + File.pathSeparator
                + Files.readString(target.resolve("classpath.txt")));
    return new String(
            Programs.run(args(java, "dev.calve.spark.RunQueries", warehouse.folder, queries)),
            UTF_8)
        .lines()
        .toList();
  }
}
