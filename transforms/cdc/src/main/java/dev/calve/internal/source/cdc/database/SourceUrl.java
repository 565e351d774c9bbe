package dev.calve.internal.source.cdc.database;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Secrets;
import dev.calve.internal.config.Spelling;
import java.net.URLDecoder;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A parsed {@code --sourceUrl}.
 *
 * @param parameters for the driver, with {@code user} and {@code password} among them
 */
public record SourceUrl(
    String system, String host, int port, String database, Map<String, String> parameters) {
  private static final String POSTGRES = "postgresql";
  private static final String SCHEME = "(?:jdbc:)?(postgres(?:ql)?|mysql)://";
  private static final Pattern WITH_LOGIN =
      Pattern.compile("(?s)" + SCHEME + "(?:((?:\\$\\{[^}]*}|[^:/?])*)(?::(?!\\d+/)(.*))?@)?(.*)");
  private static final Pattern PLACE =
      Pattern.compile("(?s)(\\[[\\p{XDigit}:.]+]|[\\w.-]+)(?::(\\d{1,5}))?/([^/?]+)(?:\\?(.*))?");

  public static SourceUrl parse(String text) {
    Matcher url = WITH_LOGIN.matcher(text);
    if (!url.matches()) {
      url = WITH_LOGIN.matcher(Secrets.expand(text));
    }
    if (!url.matches()) {
      throw malformed();
    }
    String[] rest = url.group(4).split("\\?", 2);
    Matcher place = PLACE.matcher(Secrets.expand(rest[0]) + (rest.length > 1 ? "?" + rest[1] : ""));
    if (!place.matches()) {
      throw malformed();
    }
    Map<String, String> parameters = new HashMap<>();
    if (url.group(2) != null) {
      parameters.put("user", value(url.group(2)));
    }
    if (url.group(3) != null) {
      parameters.put("password", value(url.group(3)));
    }
    for (String pair : place.group(4) == null ? new String[0] : place.group(4).split("&")) {
      String[] halves = pair.split("=", 2);
      if (halves.length < 2) {
        throw malformed();
      }
      parameters.put(halves[0], value(halves[1]));
    }
    boolean isMySql = url.group(1).equals("mysql");
    return new SourceUrl(
        isMySql ? "mysql" : POSTGRES,
        place.group(1),
        place.group(2) != null ? Integer.parseInt(place.group(2)) : isMySql ? 3306 : 5432,
        value(place.group(3)),
        Map.copyOf(parameters));
  }

  public boolean isPostgres() {
    return system.equals(POSTGRES);
  }

  /** With further settings for the driver. It has {@link Secrets#redact} mask the secret ones. */
  public SourceUrl with(Map<String, String> more) {
    Map<String, String> all = new HashMap<>(Secrets.expand(parameters));
    all.putAll(Secrets.expand(more));
    if (!all.containsKey("user")) {
      throw new BadOptionException(
          "Cannot log in to " + this + " without a user: put USER:PASSWORD@ before the host.");
    }
    return new SourceUrl(system, host, port, database, all);
  }

  /** Refuses a setting that the driver would pass over. */
  public void requireKnown(String setting, Collection<String> known) {
    if (!known.contains(setting)) {
      throw new BadOptionException(
          "Cannot connect to %s with the setting '%s': its JDBC driver has no such setting, or Calve decides on it. Leave it out.%s"
              .formatted(this, setting, Spelling.suggest(setting, known)));
    }
  }

  /** Without the login. */
  @Override
  public String toString() {
    return system + "://" + host + ":" + port + "/" + database;
  }

  /** What a placeholder stands for is taken as it is, so that no secret needs escapes. */
  private static String value(String text) {
    if (Secrets.hasPlaceholder(text)) {
      return Secrets.expand(text);
    }
    try {
      return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException e) {
      // Not kept as the cause: its message quotes the text, which may be a password.
      throw malformed();
    }
  }

  private static BadOptionException malformed() {
    return new BadOptionException(
        "Cannot read --sourceUrl: expected postgresql://USER:PASSWORD@HOST:PORT/DATABASE, or the"
            + " same with mysql. Write a % in it as %25.");
  }
}
