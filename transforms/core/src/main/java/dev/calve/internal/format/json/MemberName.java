package dev.calve.internal.format.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.calve.internal.config.Limits;
import dev.calve.internal.schema.convert.BadRecord;
import java.io.ByteArrayOutputStream;
import java.nio.charset.Charset;
import java.util.Arrays;

/** Gathers a member's name from bytes that arrive in parts, to compare it with a step of a path. */
final class MemberName {
  /** The longest step, in quotes and with each character escaped. */
  private static final int MOST_BYTES = 6 * Limits.NAME_LENGTH + 2;

  private final ByteArrayOutputStream quoted = new ByteArrayOutputStream();
  private final JsonScanner json = new JsonScanner();
  private final Charset charset;

  MemberName(Charset charset) {
    this.charset = charset;
  }

  void reset() {
    quoted.reset();
  }

  void add(byte[] data, int from, int to) {
    quoted.write(data, from, Math.min(to - from, MOST_BYTES - quoted.size()));
  }

  boolean is(String step) {
    byte[] utf8 = quoted.toString(charset).getBytes(UTF_8);
    byte[] wanted = step.getBytes(UTF_8);
    try {
      json.reset(utf8, 0, utf8.length);
      json.string();
      return Arrays.equals(json.text, json.textStart, json.textEnd, wanted, 0, wanted.length);
    } catch (BadRecord invalidOrTooLong) {
      return false;
    }
  }
}
