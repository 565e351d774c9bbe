package dev.calve.internal.source.cdc.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.calve.internal.config.CommaList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The numbers of the transactions that each server has made. */
final class GtidSet {
  private static final Pattern OF_SERVER = Pattern.compile("[\\p{XDigit}-]{36}(:\\d+(-\\d+)?)+");

  /** By the server's UUID, the last number of each run by its first. */
  private final Map<String, NavigableMap<Long, Long>> runs = new TreeMap<>();

  /** Empty if it has tags, which Calve does not follow. */
  static Optional<GtidSet> parse(String text) {
    GtidSet set = new GtidSet();
    for (String server : CommaList.split(text)) {
      if (!OF_SERVER.matcher(server).matches()) {
        return Optional.empty();
      }
      List<String> parts = List.of(server.toLowerCase(Locale.ROOT).split(":", -1));
      for (String run : parts.subList(1, parts.size())) {
        String[] ends = run.split("-", -1);
        set.of(parts.get(0)).put(Long.valueOf(ends[0]), Long.valueOf(ends[ends.length - 1]));
      }
    }
    return Optional.of(set);
  }

  /** False if it was there already. */
  boolean add(String server, long number) {
    NavigableMap<Long, Long> own = of(server);
    Map.Entry<Long, Long> below = own.floorEntry(number);
    if (below != null && below.getValue() >= number) {
      return false;
    }
    own.put(
        below != null && below.getValue() == number - 1 ? below.getKey() : number,
        requireNonNullElse(own.remove(number + 1), number));
    return true;
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    runs.forEach(
        (server, own) -> {
          text.append(text.isEmpty() ? "" : ",").append(server);
          own.forEach(
              (first, last) ->
                  text.append(':').append(first).append(first.equals(last) ? "" : "-" + last));
        });
    return text.toString();
  }

  private NavigableMap<Long, Long> of(String server) {
    return runs.computeIfAbsent(server, any -> new TreeMap<>());
  }
}
