package dev.calve.internal.source.files;

import static dev.calve.internal.fixtures.Compressed.compress;
import static dev.calve.internal.source.files.Loaded.ids;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.calve.internal.fixtures.Json;
import dev.calve.internal.format.text.Compression;
import dev.calve.internal.source.Cursor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files whose records are the elements of an array in each of their objects. */
class RecordPathFilesTest {
  private static final ObjectMapper JACKSON = new ObjectMapper();
  private static final String PATH = "recordPath=r.data";

  /** How a file's documents are laid out. Other arrays stand before and after the records. */
  enum Style {
    LINES("{'a':[{'id':-1}],'r':{'data':[", ",", "],'z':[{'id':-1}]},'data':[{'id':-1}]}\n"),
    CONCATENATED("{'r':{'d\\u0061ta':[", ",", "]}}"),
    FLUSH_LEFT("{'r':{'data':[\n", ",\n", "\n],'z':[\n{'id':-1}\n]}}\n"),
    INDENTED("{\r\n 'r' : {'data':[\r\n  ", ",\r\n  ", "\r\n ],\r\n 'z':[\r\n  {'id':-1}]}}\r\n"),
    PRETTY("{\n 'r':{\n 'data':[\n  ", ",\n  ", "\n ],\n 'z':[\n  {'id':-1}\n ]}\n}\n");

    final String open;
    final String between;
    final String close;

    Style(String open, String between, String close) {
      this.open = open.replace('\'', '"');
      this.between = between;
      this.close = close.replace('\'', '"');
    }

    String print(JsonNode object) {
      return this == PRETTY ? object.toPrettyString().replace("\n", "\n  ") : object.toString();
    }

    /** Documents of four records each. */
    String join(List<String> records) {
      StringBuilder text = new StringBuilder();
      for (int from = 0; from < records.size(); from += 4) {
        text.append(open).append(String.join(between, records.subList(from, from + 4)));
        text.append(close);
      }
      return text.toString();
    }
  }

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource
  void growingFileGivesWhatJacksonWroteWhereverReadingStops(Style style) throws IOException {
    for (int seed = 0; seed < 40; seed++) {
      Random random = new Random(seed);
      List<JsonNode> objects = JsonFilesTest.objects(random, 12);
      String text = style.join(objects.stream().map(style::print).toList());
      byte[] whole = (seed % 3 == 0 ? "\uFEFF[" + text + "]" : text).getBytes(UTF_8);
      Reading reading = new Reading(save(new byte[0]), true, random.nextInt(20, 2_000), PATH);
      for (int length = 0; length < whole.length; ) {
        length = Math.min(whole.length, length + random.nextInt(90));
        save(Arrays.copyOf(whole, length));
        reading.next();
      }

      List<JsonNode> read = new ArrayList<>();
      for (String record : reading.lines) {
        read.add(JACKSON.readTree(record));
      }
      assertThat(read).as("seed %d", seed).isEqualTo(objects);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"LINES", "FLUSH_LEFT", "INDENTED", "PRETTY"})
  void damageIsRejectedMakesNoRowAndSparesTheOtherDocuments(Style style) throws IOException {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      List<String> texts =
          new ArrayList<>(JsonFilesTest.objects(random, 12).stream().map(style::print).toList());
      int victim = random.nextInt(8);
      String text = texts.get(victim);
      int at = random.nextInt(1, text.length());
      texts.set(
          victim,
          text.substring(0, at)
              + List.of("", "\"", "}", "{", "[", "]", "x").get(random.nextInt(7))
              + (seed % 4 == 0 ? "" : text.substring(at + 1)));

      Reading reading = new Reading(save(style.join(texts).getBytes(UTF_8)), false, 100, PATH);
      Loaded loaded = reading.load();

      String what = "seed " + seed + ": " + texts.get(victim) + " ";
      List<String> ids = loaded.column("id").stream().map(String::valueOf).toList();
      List<Integer> missing =
          IntStream.range(0, 12)
              .filter(id -> id != victim && !ids.contains("" + id))
              .boxed()
              .toList();
      assertThat(ids).as(what).doesNotContain("-1").hasSizeLessThanOrEqualTo(12 - missing.size());
      for (int id : missing) {
        assertThat(id / 4).as(what).isEqualTo(victim / 4);
        assertThat(loaded.rejects()).as(what).isNotEmpty();
        assertThat(reading.lines).as(what).anyMatch(line -> line.contains(texts.get(id)));
      }
    }
  }

  @Test
  void lineThatIsCutAnywhereIsRejectedAndHarmsNoOther() throws IOException {
    String line = "{'n':1,'r':{'data':[{'id':%d,'l':[{'x':'a'}]},{'id':%d}]},'z':[1]}";
    String victim = line.formatted(8, 9);
    for (int length = 1; length < victim.length(); length++) {
      for (String before : List.of("", line.formatted(1, 2) + "\n")) {
        String cut = victim.substring(0, length);
        String after = "\n" + line.formatted(3, 4) + "\n" + line.formatted(5, 6);

        Loaded loaded = load(Json.bytes(before + cut + after));

        assertThat(loaded.column("id"))
            .as(cut)
            .isSubsetOf(ids(1, 10))
            .containsAll(ids(before.isEmpty() ? 3 : 1, 7))
            .doesNotHaveDuplicates();
        assertThat(loaded.rejects()).as(cut).hasSize(1);
      }
    }
  }

  @Test
  void objectWithoutTheArrayIsOneRejectThatKeepsItWhole() throws IOException {
    List<String> others = List.of("{'error':1}", "{'r':{'data':null}}", "{'r':[{'data':[]}]}");
    Loaded loaded =
        load(Json.bytes(String.join("\n", others) + "\n{'r':{'data':[]}}\n" + document(0, 1)));

    assertThat(loaded.column("id")).containsExactly(0L);
    assertThat(loaded.rejects())
        .allMatch(reject -> reject.message().contains("array of objects at 'r.data'"))
        .allMatch(reject -> reject.context() != null)
        .map(reject -> new String(reject.payload(), UTF_8).replace('"', '\''))
        .isEqualTo(others);
  }

  @Test
  void elementIsNeverSplitAgain() throws IOException {
    Loaded loaded =
        load(Json.bytes("{'r':{'data':[null,{'id':1,'r':{'data':[{'id':9}]}},[{'id':9}],7]}}"));

    assertThat(loaded.column("id")).containsExactly(1L);
    assertThat(loaded.rejects()).hasSize(3);
  }

  @ParameterizedTest
  @EnumSource(names = {"NONE", "GZIP"})
  void eachRestartGoesOnInTheMiddleOfTheArray(Compression compression) throws IOException {
    Reading reading = new Reading(save(compress(compression, large(40_000))), false, 1 << 20, PATH);

    Loaded loaded = reading.loadWithRestarts();

    assertThat(reading.chunks.size()).isGreaterThan(3);
    assertThat(loaded.column("id")).isEqualTo(ids(0, 40_000));
    assertThat(loaded.rejects()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        """
        {'r':{
         'data':[
          {'id':1},
          {'id':'2}],
         'z':[
          {'id':-1}
         ]}}
        {'r':{'data':[{'id':3}]}}
        """,
        "[\n{'r':{'data':[{'id':1},{'id':'2}]}},\n{'id':-1},\n{'r':{'data':[{'id':3}]}}\n]",
        " {'r':{'data':[{'id':1},\n {'r':{'data':[{'id':3}]}}\n {'r':{'data':[]}}\n"
      })
  void objectsAfterDamageDoNotPassForRecords(String text) throws IOException {
    Loaded loaded = load(Json.bytes(text));

    assertThat(loaded.column("id")).containsExactly(1L, 3L);
    assertThat(loaded.rejects()).isNotEmpty();
  }

  @Test
  void fileThatIsCutOrLongerGoesOnWhereItEnded() throws IOException {
    Reading reading = new Reading(save(Json.bytes("{'r':{'data':[{'id':0},{'i")), false, 9, PATH);
    assertThat(reading.load().messages()).singleElement().asString().contains("goes on from here");

    save(Json.bytes(document(0, 2)));
    assertThat(reading.load().column("id")).containsExactly(1L);
    save(Json.bytes(document(0, 3)));
    assertThat(reading.load().column("id")).containsExactly(2L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "recordPath=other"})
  void otherPathIsRefusedInTheMiddleOfTheArray(String flag) throws IOException {
    Reading reading = new Reading(save(Json.bytes(large(20_000))), false, 1 << 20, PATH);
    try (Cursor cursor = reading.open()) {
      reading.read(cursor, 1);
    }

    assertThatThrownBy(() -> with(reading, flag).next())
        .hasMessageContainingAll("another --recordPath", "Finish it with that path");

    reading.next();
    assertThat(reading.lines).hasSize(20_000).doesNotHaveDuplicates();
    assertThat(with(reading, flag).next()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(longs = {40, 1 << 20})
  void logMayChangeItsPathBetweenLines(long splitBytes) throws IOException {
    Path log = save(Json.bytes("{'id':0}\n".repeat(10)));
    Reading plain = new Reading(log, false, splitBytes);
    plain.next();

    Files.write(log, Json.bytes(document(1, 3) + document(3, 5)), StandardOpenOption.APPEND);
    assertThat(with(plain, PATH).load().column("id")).isEqualTo(ids(1, 5));
  }

  @Test
  void pathMayBeLeftOutAfterTheLinesThatNeededIt() throws IOException {
    Path log = save(Json.bytes(document(0, 2) + document(2, 4)));
    Reading wrapped = new Reading(log, false, 40, PATH);
    wrapped.next();

    Files.write(log, Json.bytes("{'id':4}\n"), StandardOpenOption.APPEND);
    assertThat(with(wrapped, "").load().column("id")).containsExactly(4L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "\n"})
  void wrapperThatIsTooLargeNamesTheFlagAndIsReadWithIt(String lineBreak) throws IOException {
    String record = "{'id':1,'p':'" + "x".repeat(1 << 18) + "'}" + lineBreak;
    String text = "{'r':{'data':[" + lineBreak + (record + ",").repeat(69) + record + "]}}\n";
    Reading plain = new Reading(save(Json.bytes(text)), false, 4 << 20);

    assertThat(plain.load().messages()).singleElement().asString().contains("--" + PATH + ".");
    assertThat(plain.next()).isEmpty();
    Reading wrong = with(plain, "recordPath=other");
    assertThat(wrong.load().messages()).singleElement().asString().contains("no array at 'other'");
    assertThat(wrong.next()).isEmpty();
    Reading right = with(wrong, PATH);
    assertThat(right.load().rows()).hasSize(70);
    assertThat(right.next()).isEmpty();
  }

  @Test
  void largeFirstLineAmongOthersIsStillOneReject() throws IOException {
    String first = "{'l':[" + "{'a':1},".repeat(2_200_000) + "{}]}\n";
    Loaded loaded = new Reading(save(Json.bytes(first + "{'id':1}\n")), false, 4 << 20).load();

    assertThat(loaded.column("id")).containsExactly(1L);
    assertThat(loaded.messages()).containsExactly(ChunkBuilder.TOO_LARGE);
  }

  @Test
  void linesThatAreArraysAreSoManyRecords() throws IOException {
    Path file = save(Json.bytes("{'id':0}\n[{'id':1},{'id':2}]\n[]\n [{'id':3}]\n"));
    assertThat(new Reading(file, false, 1 << 20).load().column("id")).isEqualTo(ids(0, 4));
  }

  @Test
  void namesAreMatchedInTheFilesEncoding() throws IOException {
    String text = "{\"été\":[{\"s\":\"é\"}]}";
    for (byte[] bytes : List.of(text.getBytes(ISO_8859_1), text.getBytes(UTF_16))) {
      Reading reading = new Reading(save(bytes), false, 9, "recordPath=été", "encoding=latin1");
      assertThat(reading.load().column("s")).containsExactly("é");
    }
  }

  @Test
  void pathIsRefusedWhereNoFileIsJson() throws IOException {
    Files.writeString(folder.resolve("a.csv"), "id\n1\n");
    Reading reading = new Reading(folder, false, 100, PATH);
    assertThatThrownBy(reading::check).hasMessageContaining("none of its files is JSON");

    save(Json.bytes(document(2, 3)));
    reading.check();
    assertThat(reading.load().column("id")).containsExactly(1L, 2L);
  }

  @Test
  void changeEventsInAnArrayAreStillFramedAsJson() throws IOException {
    String event = "{\n 'op':'c',\n 'after':{'id':%d},\n 'source':{}\n}";
    Path file = save(Json.bytes("[\n" + event.formatted(1) + ",\n" + event.formatted(2) + "\n]"));

    Loaded loaded = new Reading(file, false, 1 << 20, "format=DEBEZIUM").load();

    assertThat(loaded.rejects()).isEmpty();
    assertThat(loaded.column("id")).containsExactly(1L, 2L);
  }

  /** A job with another flag that goes on from the same positions. */
  private static Reading with(Reading before, String flag) {
    FileConnector connector = before.connector;
    Reading next = new Reading(Path.of(connector.input()), false, connector.splitBytes(), flag);
    next.positions.putAll(before.positions);
    return next;
  }

  private static String document(long from, long to) {
    return LongStream.range(from, to)
        .mapToObj(id -> "{'id':" + id + "}")
        .collect(joining(",", "{'r':{'data':[", "]}}\n"));
  }

  private static String large(long records) {
    return document(0, records)
        .replace("},", ",'p':'" + "x".repeat(100) + "'},")
        .replace('\'', '"');
  }

  private Loaded load(byte[] bytes) throws IOException {
    return new Reading(save(bytes), false, 1 << 20, PATH).load();
  }

  private Path save(byte[] bytes) throws IOException {
    return Files.write(folder.resolve("events.json"), bytes);
  }
}
