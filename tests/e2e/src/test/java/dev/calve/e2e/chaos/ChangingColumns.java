package dev.calve.e2e.chaos;

import com.google.common.collect.Maps;
import dev.calve.internal.table.Replacements;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Fields whose type changes, for numbered records. Each step gives the newest field values that its
 * column cannot hold, and begins another.
 */
final class ChangingColumns {
  private static final LocalDate DAY = LocalDate.of(2025, 1, 1);

  /** The first record of each field. That is where the type of the field before it changes. */
  private final List<Long> starts = new ArrayList<>(List.of(0L));

  private final int firstKind;

  ChangingColumns(long seed) {
    firstKind = Math.floorMod(seed, 3);
  }

  void stepAt(long number) {
    starts.add(number);
  }

  /** The record's fields as JSON, each after a comma. */
  String json(long number) {
    return values(number).entrySet().stream()
        .map(
            field ->
                (field.getValue() instanceof Number ? ",\"%s\":%s" : ",\"%s\":\"%s\"")
                    .formatted(field.getKey(), field.getValue()))
        .collect(Collectors.joining());
  }

  Map<String, Object> expected(long number) {
    return Maps.transformValues(values(number), ChangingColumns::normal);
  }

  static Map<String, Object> found(Record row) {
    return row.struct().fields().stream()
        .map(NestedField::name)
        .filter(name -> name.matches("c\\d.*") && row.getField(name) != null)
        .collect(Collectors.toMap(name -> name, name -> normal(row.getField(name))));
  }

  /** How many columns have taken another's place in a table. */
  static long retypes(Table table) {
    return Replacements.of(table).columns().size();
  }

  /** A record has the newest field, and the one before it with its second type. */
  private Map<String, Object> values(long number) {
    int newest = (int) starts.stream().filter(start -> start <= number).count() - 1;
    Map<String, Object> values = new TreeMap<>();
    values.put("c" + newest, value(newest, number, false));
    if (newest > 0) {
      values.put("c" + (newest - 1), value(newest - 1, number, number % 2 == 0));
    }
    return values;
  }

  private Object value(int field, long number, boolean isChanged) {
    LocalDate day = DAY.plusDays(number % 1_000);
    return switch ((firstKind + field) % 3) {
      case 0 -> new BigDecimal(number + (isChanged ? ".5" : ""));
      case 1 -> new BigDecimal((isChanged ? "100000000000000000000" : "") + number);
      default -> isChanged ? day.atTime(12, 30).toInstant(ZoneOffset.UTC) : day;
    };
  }

  /** The same for a value in its old type and in its new one. */
  private static Object normal(Object value) {
    if (value instanceof Number) {
      return new BigDecimal(value.toString()).stripTrailingZeros().toPlainString();
    } else if (value instanceof LocalDate day) {
      return day.atStartOfDay().toInstant(ZoneOffset.UTC);
    }
    return value instanceof OffsetDateTime time ? time.toInstant() : value;
  }
}
