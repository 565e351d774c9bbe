package dev.calve.internal.sql.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The functions of URLs. They take any text, as the URLs in events often have spaces and other
 * characters that {@link java.net.URI} refuses.
 */
final class Urls {
  /** It matches every text, and never backtracks. Its groups are named for the parts. */
  private static final Pattern URL =
      Pattern.compile(
          "(?s)(?:(?<PROTOCOL>[A-Za-z][A-Za-z0-9+.-]*+):)?+"
              + "(?://(?<AUTHORITY>[^/?#]*+))?+"
              + "(?<FILE>(?<PATH>[^?#]*+)(?:\\?(?<QUERY>[^#]*+))?+)(?:#(?<REF>.*+))?+");

  private Urls() {}

  /** A part as it is written, or null if the URL lacks it. */
  static @Nullable String part(String url, String name, @Nullable String parameter) {
    String part = name.toUpperCase(Locale.ROOT);
    if (parameter != null && !part.equals("QUERY")) {
      throw new RowFailure("PARSE_URL takes a parameter's name only with the part QUERY");
    }
    Matcher parts = URL.matcher(url);
    String found =
        !parts.matches()
            ? null
            : switch (part) {
              case "PROTOCOL", "FILE", "PATH", "QUERY", "REF" -> parts.group(part);
              case "AUTHORITY", "USERINFO", "HOST", "PORT" ->
                  ofAuthority(parts.group("AUTHORITY"), part);
              default ->
                  throw new RowFailure(
                      "a URL's part is none of PROTOCOL, HOST, PORT, PATH, QUERY, REF, FILE,"
                          + " AUTHORITY and USERINFO");
            };
    return found == null || parameter == null ? found : parameter(found, parameter);
  }

  /** A plus is a space, as in a form. A percent sign that starts no escape stays. */
  static @Nullable String decode(String text, boolean isTry) {
    byte[] bytes = text.getBytes(UTF_8);
    int length = 0;
    for (int at = 0; at < bytes.length; ) {
      byte next = bytes[at++];
      if (next == '%'
          && at + 1 < bytes.length
          && HexFormat.isHexDigit(bytes[at])
          && HexFormat.isHexDigit(bytes[at + 1])) {
        bytes[length++] =
            (byte) (HexFormat.fromHexDigit(bytes[at]) * 16 + HexFormat.fromHexDigit(bytes[at + 1]));
        at += 2;
      } else {
        bytes[length++] = next == '+' ? (byte) ' ' : next;
      }
    }
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes, 0, length)).toString();
    } catch (CharacterCodingException e) {
      if (isTry) {
        return null;
      }
      throw new RowFailure(
          "a URL's escapes are not UTF-8. TRY_URL_DECODE gives null for such a text");
    }
  }

  private static @Nullable String ofAuthority(@Nullable String authority, String part) {
    if (authority == null) {
      return null;
    }
    int host = authority.lastIndexOf('@') + 1;
    // The colons of an IPv6 address are in brackets.
    int colon = authority.indexOf(':', Math.max(host, authority.lastIndexOf(']')));
    int end = colon < 0 ? authority.length() : colon;
    String found =
        switch (part) {
          case "USERINFO" -> authority.substring(0, Math.max(0, host - 1));
          case "HOST" -> authority.substring(host, end);
          case "PORT" -> authority.substring(Math.min(end + 1, authority.length()));
          default -> authority;
        };
    return found.isEmpty() ? null : found;
  }

  /** The first value of this name. A name with no value has the empty one. */
  private static @Nullable String parameter(String query, String name) {
    for (int start = 0; start < query.length(); ) {
      int next = query.indexOf('&', start);
      int end = next < 0 ? query.length() : next;
      int after = start + name.length();
      if (after <= end
          && query.startsWith(name, start)
          && (after == end || query.charAt(after) == '=')) {
        return query.substring(Math.min(after + 1, end), end);
      }
      start = end + 1;
    }
    return null;
  }
}
