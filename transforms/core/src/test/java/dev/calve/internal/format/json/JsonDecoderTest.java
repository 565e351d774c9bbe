package dev.calve.internal.format.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.calve.internal.fixtures.Json;
import dev.calve.internal.fixtures.Slots;
import dev.calve.internal.ledger.rejects.Reason;
import dev.calve.internal.schema.convert.BadRecord;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonDecoderTest {
  private static final ObjectMapper JACKSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);
  private static final StructType TYPE =
      Slots.rules("", RandomJson.COLUMNS, "", "").plan("db.t", draft -> {}).schema().asStruct();
  private static final byte[] PUNCTUATION = "{}[]\",:\\-+.eE01uD ".getBytes(UTF_8);

  private final Random random = new Random(6);
  private final RandomJson json = new RandomJson(random);
  private final Slots slots = new Slots(RandomJson.COLUMNS);

  @Test
  void agreesWithJackson() throws IOException {
    for (int i = 0; i < 5_000; i++) {
      String record = json.value(TYPE);

      add(record.getBytes(UTF_8));

      assertThat(slots.row(i)).as(record).isEqualTo(expected(JACKSON.readTree(record), TYPE));
    }
  }

  @Test
  void damageIsFoundExactlyAndHarmsNoOtherRow() throws IOException {
    Map<Integer, Object> sound = new HashMap<>();
    int malformed = 0;
    for (int i = 0; i < 10_000; i++) {
      String record = json.value(TYPE);
      byte[] damaged = damage(record.getBytes(UTF_8));

      BadRecord bad = catchThrowableOfType(BadRecord.class, () -> add(damaged));

      boolean refused = bad != null && bad.reason() == Reason.MALFORMED;
      assertThat(refused)
          .as(() -> Arrays.toString(damaged))
          .isNotEqualTo(isBlankOrOneObject(damaged));
      malformed += refused ? 1 : 0;
      sound.put(slots.size(), expected(JACKSON.readTree(record), TYPE));
      add(record.getBytes(UTF_8));
    }
    assertThat(malformed).isBetween(5_000, 9_500);
    sound.forEach((index, row) -> assertThat(slots.row(index)).isEqualTo(row));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[]",
        "1",
        "null",
        "{}{}",
        "{'n':1,}",
        "{'n':01}",
        "{'n':1.}",
        "{'n':+1}",
        "{'d':nan}",
        "{'d':-NaN}",
        "{'d':Infinit}",
        "{'d':NaN1}",
        "{n:1}",
        "{'s':'\\ud800'}",
        "{'s':'\\udc00\\ud800'}",
        "{'s':'\t'}",
        "{'n':'x','s':}"
      })
  void nearJsonIsMalformed(String record) {
    assertThat(catchThrowableOfType(BadRecord.class, () -> add(Json.bytes(record))).reason())
        .isEqualTo(Reason.MALFORMED);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"c080", "e09fbf", "eda080", "f08fbfbf", "f4908080", "f5808080", "80", "e282"})
  void bytesThatAreNotUtf8AreMalformed(String bytes) {
    byte[] record = HexFormat.of().parseHex("7b2273223a22" + bytes + "227d");

    assertThatThrownBy(() -> add(record)).hasMessageContaining("not UTF-8 at byte 6");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{,'a':1}", "{'x':0'a':1}", "{'a':1'b':2}", "{'b':2'a':1}", "{'a':1,}"})
  void commasAreCheckedWhereNamesAreForeseen(String record) {
    Slots two = new Slots("a:long,b:long");
    for (String earlier : List.of("{'a':1,'b':2}", "{'x':0,'a':1,'b':2}")) {
      byte[] bytes = Json.bytes(earlier);
      two.add(bytes, 0, bytes.length);
    }
    byte[] bytes = Json.bytes(record + " ".repeat(20));

    assertThat(
            catchThrowableOfType(BadRecord.class, () -> two.add(bytes, 0, bytes.length)).reason())
        .isEqualTo(Reason.MALFORMED);
  }

  @Test
  void byteOrderMarkIsPassedOver() {
    add(Json.bytes("\uFEFF{'n':1}"));

    assertThat(slots.row(0).get("n")).isEqualTo(1L);
  }

  /** Records lie end to end in one array, so bytes that would continue this one surround it. */
  private void add(byte[] record) {
    byte[] data = new byte[record.length + 12];
    Arrays.fill(data, PUNCTUATION[random.nextInt(PUNCTUATION.length)]);
    System.arraycopy(record, 0, data, 3, record.length);
    slots.add(data, 3, 3 + record.length);
  }

  private byte[] damage(byte[] record) {
    int at = random.nextInt(record.length);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(record, 0, at);
    if (random.nextInt(4) > 0) {
      out.write(
          random.nextBoolean()
              ? random.nextInt(256)
              : PUNCTUATION[random.nextInt(PUNCTUATION.length)]);
    }
    int resume = random.nextInt(10) == 0 ? record.length : at + random.nextInt(2);
    out.write(record, resume, record.length - resume);
    return out.toByteArray();
  }

  /** Jackson alone would let bad UTF-8 and half surrogate pairs through. */
  private static boolean isBlankOrOneObject(byte[] bytes) {
    try (JsonParser parser =
        JACKSON.createParser(UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString())) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        return !parser.hasCurrentToken();
      }
      while (!parser.getParsingContext().inRoot()) {
        parser.nextToken();
        if (!UTF_8.newEncoder().canEncode(parser.getText())) {
          return false;
        }
      }
      return parser.nextToken() == null;
    } catch (IOException broken) {
      return false;
    }
  }

  private static Object expected(JsonNode node, Type type) {
    if (node == null || node.isNull()) {
      return null;
    }
    Map<String, Object> members = new HashMap<>();
    return switch (type.typeId()) {
      case STRUCT -> {
        type.asStructType()
            .fields()
            .forEach(
                field -> members.put(field.name(), expected(node.get(field.name()), field.type())));
        yield members;
      }
      case MAP -> {
        node.forEachEntry(
            (key, value) -> members.put(key, expected(value, type.asMapType().valueType())));
        yield members;
      }
      case LIST ->
          node.valueStream().map(each -> expected(each, type.asListType().elementType())).toList();
      case LONG -> node.longValue();
      case DOUBLE -> Double.valueOf(node.asText());
      case FLOAT -> Float.valueOf(node.asText());
      case DECIMAL -> node.decimalValue().setScale(3);
      case BOOLEAN -> node.booleanValue();
      default -> node.textValue();
    };
  }
}
