package dev.calve.internal.format.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.calve.internal.config.Limits;
import dev.calve.internal.fixtures.Json;
import dev.calve.internal.fixtures.Slots;
import dev.calve.internal.format.RecordPath;
import dev.calve.internal.ledger.rejects.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.types.Types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PartsTest {
  private static final StructType TYPE =
      Slots.rules("", RandomJson.COLUMNS, "", "").plan("db.t", draft -> {}).schema().asStruct();
  private static final String WHOLE = "the whole message";

  private final Random random = new Random(19);
  private final RandomJson json = new RandomJson(random);

  @ParameterizedTest
  @ValueSource(strings = {".", "a.b"})
  void elementsAreFoundInAllSpellingsOfJson(String path) {
    for (int i = 0; i < 2_000; i++) {
      List<String> records = records(random.nextInt(5));
      assertThat(split(message(records, path), path))
          .isEqualTo(records.stream().map(String::strip).toList());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {".", "a.b"})
  void damageLosesNoRecordAndRepeatsNone(String path) {
    int whole = 0;
    for (int i = 0; i < 5_000; i++) {
      List<String> records = new ArrayList<>(records(4));
      int victim = random.nextInt(4);
      String text = records.get(victim);
      int at = random.nextInt(text.length());
      records.set(
          victim,
          text.substring(0, at)
              + List.of("", "\"", "}", "{", "[", "]", ",", "\\").get(random.nextInt(8))
              + (i % 8 == 0 ? "" : text.substring(at + 1)));
      String message = message(records, path);

      List<String> parts = split(message, path);

      whole += parts.equals(List.of(WHOLE)) ? 1 : 0;
      records.remove(victim);
      if (!parts.equals(List.of(WHOLE))) {
        assertThat(String.join(",", parts))
            .as(message)
            .containsSubsequence(records.stream().map(String::strip).toList())
            .hasSizeLessThan(message.length());
      }
    }
    assertThat(whole).isBetween(1_000, 4_000);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "[{'a':1},{'a':|.|expected a value at byte 14",
        "[{'a':1}] x|.|expected the record to end",
        "[{'a':1}]{'a':2}|.|expected the record to end",
        "[1,null,[{'a':1}]]|.|an array of objects",
        "{'a':[{'a':1}],'b':|a|expected a value",
        "{'a':{'a':[{}]}}|a|array of objects at 'a'",
        "{'a':['x']}|a|array of objects at 'a'",
        "{'A':[{}]}|a|array of objects at 'a'"
      })
  void messageThatHoldsNoSoundArrayOfObjectsStaysWhole(String message, String path, String why) {
    Parts parts = parts(Json.bytes(message), path, 0);

    assertThat(parts.size()).isOne();
    assertThat(parts.ordinal(0)).isEqualTo(Parts.WHOLE);
    assertThat(parts.fault(0)).hasMessageContaining(why);
  }

  @Test
  void messageIsLimitedInItsRecordsAndInWhatTheyShare() {
    byte[] most = Json.bytes("[" + "{},".repeat(Limits.BATCH_RECORDS - 1) + "{}]");
    byte[] more = Json.bytes("[" + "{},".repeat(Limits.BATCH_RECORDS) + "{}]");

    assertThat(parts(most, ".", 1_000).size()).isEqualTo(Limits.BATCH_RECORDS);
    assertThat(parts(most, ".", 1_100).fault(0).reason()).isEqualTo(Reason.TOO_LARGE);
    assertThat(parts(more, ".", 0).fault(0).reason()).isEqualTo(Reason.TOO_LARGE);
  }

  @ParameterizedTest
  @ValueSource(strings = {".", "a", "a.`b.c`", "`$`.`x[0]`", "`a``b`"})
  void pathIsStoredAsItIsGiven(String text) {
    assertThat(RecordPath.parse(text)).hasToString(text);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "a..b", ".a", "$", "$.data", "data[*]"})
  void pathInAnotherSyntaxIsRefused(String text) {
    assertThatThrownBy(() -> RecordPath.parse(text)).hasMessageContaining("such as result.items");
  }

  private List<String> records(int count) {
    return Stream.generate(() -> json.value(TYPE)).limit(count).toList();
  }

  private String message(List<String> records, String path) {
    String array = "[" + String.join(",", records) + "]";
    return path.equals(".")
        ? array
        : "{\"b\":%s,\"a\" : {\"b\":\n%s , \"c\":[%s]}}"
            .formatted(json.value(TYPE), array, json.value(TYPE));
  }

  private static List<String> split(String message, String path) {
    byte[] bytes = message.getBytes(UTF_8);
    Parts parts = parts(bytes, path, 0);
    return IntStream.range(0, parts.size())
        .mapToObj(
            i ->
                parts.ordinal(i) == Parts.WHOLE
                    ? WHOLE
                    : new String(bytes, parts.start(i), parts.end(i) - parts.start(i), UTF_8))
        .toList();
  }

  private static Parts parts(byte[] message, String path, long sharedBytes) {
    Parts parts = new Parts(message, RecordPath.parse(path));
    parts.addBatch(0, 0, message.length, sharedBytes);
    return parts;
  }
}
