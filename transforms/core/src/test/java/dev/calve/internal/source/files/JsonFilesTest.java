package dev.calve.internal.source.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.calve.internal.fixtures.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonFilesTest {
  private static final ObjectMapper JACKSON = new ObjectMapper();
  private static final List<String> FRAGMENTS =
      List.of("a", " ", "\"", "\\", "{", "}", "[", "]", ",", ":", "\n", "é", "😀");

  /** How a file's objects are laid out. */
  enum Style {
    LINES(false, "", "\n", "\n"),
    CONCATENATED(false, "", "", ""),
    PRETTY(true, "", "\n", "\n"),
    ARRAY(false, "[", ",", "]"),
    ARRAY_OF_LINES(false, "[\r\n", ",\r\n", "\r\n]"),
    PRETTY_ARRAY(true, "\uFEFF[\n", ",\n", "\n]\n");

    final boolean pretty;
    final String open;
    final String between;
    final String close;

    Style(boolean pretty, String open, String between, String close) {
      this.pretty = pretty;
      this.open = open;
      this.between = between;
      this.close = close;
    }

    String print(JsonNode object) {
      return pretty ? object.toPrettyString() : object.toString();
    }

    String join(Stream<String> objects) {
      return objects.collect(joining(between, open, close));
    }
  }

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource
  void growingFileGivesWhatJacksonWroteWhereverReadingStops(Style style) throws IOException {
    for (int seed = 0; seed < 60; seed++) {
      Random random = new Random(seed);
      List<JsonNode> objects = objects(random, 12);
      byte[] whole = style.join(objects.stream().map(style::print)).getBytes(UTF_8);
      Reading reading = new Reading(save(new byte[0]), true, random.nextInt(20, 2_000));
      for (int length = 0; length < whole.length; ) {
        length = Math.min(whole.length, length + random.nextInt(120));
        save(Arrays.copyOf(whole, length));
        reading.next();
      }
      List<JsonNode> read = new ArrayList<>();
      for (String record : reading.lines) {
        read.add(JACKSON.readTree(record));
      }
      assertThat(read).as("seed %d", seed).containsExactlyInAnyOrderElementsOf(objects);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"LINES", "PRETTY", "ARRAY", "ARRAY_OF_LINES", "PRETTY_ARRAY"})
  void damagedObjectHarmsNoOther(Style style) throws IOException {
    for (int seed = 0; seed < 400; seed++) {
      Random random = new Random(seed);
      List<String> texts = new ArrayList<>(objects(random, 6).stream().map(style::print).toList());
      int victim = random.nextInt(6);
      String text = texts.get(victim);
      int at = random.nextInt(1, text.length());
      texts.set(
          victim,
          text.substring(0, at)
              + List.of("", "\"", "}", "{", "[", "]", "x").get(random.nextInt(7))
              + (seed % 4 == 0 ? "" : text.substring(at + 1)));
      Loaded loaded =
          new Reading(save(style.join(texts.stream()).getBytes(UTF_8)), false, 1 << 20).load();
      // On one line, the records after an array that is never closed read as its elements.
      boolean takesRest =
          style == Style.ARRAY && loaded.messages().toString().contains("the rest of the file");
      assertThat(loaded.column("id"))
          .as("seed %d: %s", seed, texts.get(victim))
          .map(String::valueOf)
          .containsAll(
              IntStream.range(0, takesRest ? victim : 6)
                  .filter(id -> id != victim)
                  .mapToObj(String::valueOf)
                  .toList());
      assertThat(loaded.rows())
          .as("seed %d: a part of %s is a row", seed, texts.get(victim))
          .hasSizeLessThanOrEqualTo(6);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'id':1,'s':'a}",
        "{'id':1,'s':'a'b','l':[{'a':1},{'a':2}]}",
        "{'id':1,'l':{'a':1},{'a':2},{'a':3}]}",
        "{'id':1,'l':['a':1},{'a':2},{'a':3}],'n':1}",
        "{'id':1,'l':[{'a':1},{'a':2}}",
        "{'id':1,'l':[{'a':'x},{'a':2},{'a':3}]}",
        "{'id':1,'s':'cut"
      })
  void brokenElementOfAOneLineArrayIsOneRejectAndMakesNoRow(String broken) throws IOException {
    Path file = save(Json.bytes("[{'id':0}," + broken + ",{'id':2},{'id':3}]"));

    for (boolean watch : List.of(false, true)) {
      Loaded loaded = new Reading(file, watch, 100).load();

      assertThat(loaded.column("id")).containsExactly(0L, 2L, 3L);
      assertThat(loaded.rejects())
          .map(reject -> new String(reject.payload(), UTF_8))
          .containsExactly(broken.replace('\'', '"') + ",");
    }
  }

  @Test
  void recordsAfterALostBracketAreFoundInALineOfAnyLength() throws IOException {
    String others = (",{'id':2,'p':'" + "x".repeat(1 << 20) + "'}").repeat(18);
    Path file = save(Json.bytes("[{'id':1,'l':[{'a':1}}" + others + "]"));

    Loaded loaded = new Reading(file, false, 1L << 30).load();

    assertThat(loaded.column("id")).hasSize(18).containsOnly(2L);
    assertThat(loaded.rejects()).hasSize(1);
  }

  @Test
  void recordsThatAnOpenArrayHasTakenAreReadOnceItIsClosed() throws IOException {
    Reading reading = new Reading(save(Json.bytes("[{'id':0},{'id':1,'l':[1,{'id':2}]")), false, 9);
    Loaded broken = reading.load();
    assertThat(broken.column("id")).containsExactly(0L);
    assertThat(broken.messages()).singleElement().asString().contains("goes on from here");

    save(Json.bytes("[{'id':0},{'id':1,'l':[1]},{'id':2}]"));

    assertThat(reading.load().column("id")).containsExactly(1L, 2L);
  }

  @ParameterizedTest
  @EnumSource
  void notFiniteNumbersAreReadInEveryLayout(Style style) throws IOException {
    Path file = save(Json.bytes(style.join(Stream.of("{'v':NaN}", "{'v':-Infinity}", "{'v':1}"))));
    assertThat(new Reading(file, false, 100).load().column("v"))
        .containsExactly(Double.NaN, Double.NEGATIVE_INFINITY, 1.0);
  }

  @Test
  void arrayThatIsCutMakesOneRejectAndGoesOnWhenItIsWhole() throws IOException {
    Reading reading = new Reading(save(Json.bytes("[{'id':1},{'id':2},{'i")), false, 100);
    Loaded cut = reading.load();
    assertThat(cut.column("id")).containsExactly(1L, 2L);
    assertThat(cut.messages()).singleElement().asString().contains("the rest of the file");
    assertThat(reading.next()).isEmpty();
    save(Json.bytes("[{'id':1},{'id':2},{'id':3}]"));
    assertThat(reading.load().column("id")).containsExactly(3L);
    save(Json.bytes("[{'id':1},{'id':2},{'id':3},{'id':4}]"));
    assertThat(reading.load().column("id")).containsExactly(4L);
  }

  @Test
  void elementThatIsNoObjectIsOneReject() throws IOException {
    Loaded loaded =
        new Reading(save(Json.bytes("[{'id':1}, 5, 'a,b', [{'id':9}], {'id':2}]")), false, 100)
            .load();
    assertThat(loaded.column("id")).containsExactly(1L, 2L);
    assertThat(loaded.rejects()).hasSize(3);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {"// note|no comments", "{'v':[1, ]}|the comma"})
  void nearlyJsonIsRejectedWithItsCause(String line, String cause) throws IOException {
    Loaded loaded = new Reading(save(Json.bytes("{'id':1}\n" + line)), false, 100).load();
    assertThat(loaded.messages()).singleElement().asString().contains(cause);
  }

  @Test
  void onlyIsoTextMakesADateUnlessAnOrderIsGiven() throws IOException {
    Path file = save(Json.bytes("{'a':'2025-04-03','b':'03/04/2025'}"));
    assertThat(new Reading(file, false, 100).load().columns()).isEqualTo("a:date,b:string");
    assertThat(new Reading(file, false, 100, "dateOrder=MDY").load().column("b"))
        .containsExactly(LocalDate.of(2025, 3, 4));
  }

  static List<JsonNode> objects(Random random, int count) {
    return IntStream.range(0, count)
        .<JsonNode>mapToObj(
            id -> JACKSON.createObjectNode().put("id", id).set("v" + id, value(random, 0)))
        .toList();
  }

  private static JsonNode value(Random random, int depth) {
    int size = random.nextInt(4);
    return switch (random.nextInt(depth < 3 ? 4 : 2)) {
      case 0 -> JACKSON.valueToTree(random.nextInt(100));
      case 1 ->
          JACKSON.valueToTree(
              random
                  .ints(2L * size, 0, FRAGMENTS.size())
                  .mapToObj(FRAGMENTS::get)
                  .collect(joining()));
      case 2 ->
          JACKSON
              .createArrayNode()
              .addAll(Stream.generate(() -> value(random, depth + 1)).limit(size).toList());
      default -> {
        ObjectNode object = JACKSON.createObjectNode();
        IntStream.range(0, size).forEach(i -> object.set("k" + i, value(random, depth + 1)));
        yield object;
      }
    };
  }

  private Path save(byte[] bytes) throws IOException {
    return Files.write(folder.resolve("events.json"), bytes);
  }
}
