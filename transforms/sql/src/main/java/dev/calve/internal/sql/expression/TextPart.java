package dev.calve.internal.sql.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.config.Limits;
import java.io.EOFException;
import java.io.IOException;
import java.nio.CharBuffer;
import java.util.Arrays;
import java.util.function.Consumer;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/** A range of bytes that is known to be one valid JSON value. */
record TextPart(byte[] data, int start, int end) implements JsonPart {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          // Whether a record fails must not depend on the names in the records before it.
          .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(Limits.NESTING)
                  .maxNumberLength(Limits.NUMBER_LENGTH)
                  .build())
          .build();

  /**
   * What a path leads to, if anything. Of a name that is there twice, the first counts.
   *
   * @throws IOException if any of the text is not JSON, also past that value
   */
  static @Nullable TextPart find(BytesColumn texts, int row, JsonPath path) throws IOException {
    TextPart whole = new TextPart(texts.data(), texts.start(row), texts.end(row));
    try (JsonParser parser = whole.open()) {
      boolean isThere = true;
      for (JsonPath.Step step : path.steps()) {
        isThere = isThere && enter(parser, step);
      }
      TextPart found = isThere ? whole.take(parser) : null;
      while (!parser.getParsingContext().inRoot()) {
        parser.nextToken();
      }
      if (parser.nextToken() != null) {
        throw new IOException("There is a second value.");
      }
      return found;
    }
  }

  @Override
  public byte @Nullable [] scalar() {
    if (data[start] != '"') {
      return data[start] == '{' || isArray() ? null : json();
    }
    for (int at = start; at < end; at++) {
      if (data[at] == '\\') {
        return unescaped();
      }
    }
    return Arrays.copyOfRange(data, start + 1, end - 1);
  }

  @Override
  public byte @Nullable [] json() {
    if (data[start] == 'n') {
      return null;
    }
    byte[] compact = new byte[end - start];
    int length = 0;
    boolean isQuoted = false;
    boolean isEscaped = false;
    for (int at = start; at < end; at++) {
      byte next = data[at];
      isQuoted ^= next == '"' && !isEscaped;
      isEscaped = next == '\\' && !isEscaped;
      if (isQuoted || next > ' ') {
        compact[length++] = next;
      }
    }
    return length == compact.length ? compact : Arrays.copyOf(compact, length);
  }

  @Override
  public boolean isArray() {
    return data[start] == '[';
  }

  @Override
  public void forEachElement(Consumer<JsonPart> each) {
    try (JsonParser parser = open()) {
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        each.accept(take(parser));
      }
    } catch (IOException e) {
      throw badString();
    }
  }

  private byte[] unescaped() {
    try (JsonParser parser = open()) {
      // Unlike String.getBytes, an encoder fails where it would have to write a question mark.
      return ByteBuffers.toByteArray(UTF_8.newEncoder().encode(CharBuffer.wrap(parser.getText())));
    } catch (IOException e) {
      throw badString();
    }
  }

  /** The check of the whole text skips strings, so only what is wrong inside one shows later. */
  private static RowFailure badString() {
    return new RowFailure("a string in JSON is not valid Unicode. JSON_QUERY gives it as written");
  }

  /** A parser that is at the first token. */
  private JsonParser open() throws IOException {
    JsonParser parser = JSON.createParser(data, start, end - start);
    if (parser.nextToken() == null) {
      throw new EOFException();
    }
    return parser;
  }

  /** Moves from the start of a value to that of one inside it, if it has that. */
  private static boolean enter(JsonParser parser, JsonPath.Step step) throws IOException {
    String name = step.name();
    if (!parser.hasToken(name == null ? JsonToken.START_ARRAY : JsonToken.START_OBJECT)) {
      return false;
    }
    for (int index = 0; !parser.nextToken().isStructEnd(); index++) {
      boolean isWanted = name == null ? index == step.index() : name.equals(parser.currentName());
      if (name != null) {
        parser.nextToken();
      }
      if (isWanted) {
        return true;
      }
      parser.skipChildren();
    }
    return false;
  }

  /** The value that the parser is at the start of. It moves to its end. */
  private TextPart take(JsonParser parser) throws IOException {
    int from = start + (int) parser.currentTokenLocation().getByteOffset();
    if (parser.currentToken().isNumeric()) {
      // The parser may have read past a number.
      return new TextPart(data, from, from + parser.getTextLength());
    }
    parser.skipChildren().finishToken();
    return new TextPart(data, from, start + (int) parser.currentLocation().getByteOffset());
  }
}
