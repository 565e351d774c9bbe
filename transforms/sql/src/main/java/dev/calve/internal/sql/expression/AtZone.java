package dev.calve.internal.sql.expression;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.column.Column;
import dev.calve.internal.column.LongColumn;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.TimestampType;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/**
 * AT TIME ZONE: the local time at an instant, or the instant of a local time. A local time that a
 * clock change repeats is taken as the later one, and one that it skips is read with the offset
 * from before the change.
 */
public record AtZone(Expression time, Expression zone) implements Expression {
  private static final Pattern OFFSET = Pattern.compile("[+-](0\\d|1[0-7]):[0-5]\\d");
  private static final Map<String, String> NAMES =
      ZoneId.getAvailableZoneIds().stream()
          .collect(Collectors.toUnmodifiableMap(id -> id.toLowerCase(Locale.ROOT), id -> id));

  /** Takes a name in any case, or an offset such as +05:30. */
  public static Optional<ZoneId> find(String name) {
    return Optional.ofNullable(
            OFFSET.matcher(name).matches() ? name : NAMES.get(name.toLowerCase(Locale.ROOT)))
        .map(ZoneId::of);
  }

  @Override
  public Type type() {
    return isToLocal() ? TimestampType.withoutZone() : TimestampType.withZone();
  }

  @Override
  public Column evaluate(Frame frame, BitSet rows) {
    LongColumn times = (LongColumn) time.evaluate(frame, rows);
    LongColumn result = new LongColumn();
    ZoneRules fixed = fixedRules();
    if (fixed != null) {
      return frame.fill(
          result, rows, row -> result.add(Unit.checked(convert(times.get(row), fixed))), times);
    }
    Column names = zone.evaluate(frame, rows);
    Map<String, ZoneRules> seen = new HashMap<>();
    Frame.Step step =
        row -> {
          ZoneRules rules = seen.computeIfAbsent(Parsing.text(names, row), AtZone::rules);
          result.add(Unit.checked(convert(times.get(row), rules)));
        };
    return frame.fill(result, rows, step, times, names);
  }

  @Override
  public List<Expression> operands() {
    return List.of(time, zone);
  }

  @Override
  public String name() {
    return isToLocal() ? "to_local" : "to_instant";
  }

  /** Null unless the zone is a constant. */
  @Nullable ZoneRules fixedRules() {
    return zone instanceof Constant constant && constant.value() instanceof String name
        ? rules(name)
        : null;
  }

  /** The least result for this time and all later ones. The zone must be a constant. */
  long leastFrom(long micros) {
    ZoneRules rules = requireNonNull(fixedRules());
    long own = convert(micros, rules);
    if (isToLocal()) {
      ZoneOffsetTransition next =
          rules.nextTransition(DateTimeUtil.timestamptzFromMicros(micros).toInstant());
      return next == null
          ? own
          : Math.min(own, DateTimeUtil.microsFromTimestamp(next.getDateTimeAfter()));
    }
    ZoneOffsetTransition change = rules.getTransition(DateTimeUtil.timestampFromMicros(micros));
    return change != null && change.isGap()
        ? DateTimeUtil.microsFromInstant(change.getInstant())
        : own;
  }

  private boolean isToLocal() {
    return ((TimestampType) time.type()).shouldAdjustToUTC();
  }

  private long convert(long micros, ZoneRules rules) {
    long seconds = Math.floorDiv(micros, Unit.SECOND.micros);
    if (isToLocal()) {
      return Math.addExact(micros, micros(rules.getOffset(Instant.ofEpochSecond(seconds))));
    }
    LocalDateTime local = LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC);
    ZoneOffsetTransition change = rules.getTransition(local);
    return Math.subtractExact(
        micros,
        micros(
            change != null && change.isOverlap()
                ? change.getOffsetAfter()
                : rules.getOffset(local)));
  }

  private static long micros(ZoneOffset offset) {
    return offset.getTotalSeconds() * Unit.SECOND.micros;
  }

  private static ZoneRules rules(String name) {
    return find(name)
        .orElseThrow(
            () ->
                new RowFailure(
                    "a time zone is no name like Europe/Paris and no offset like +05:30"))
        .getRules();
  }
}
