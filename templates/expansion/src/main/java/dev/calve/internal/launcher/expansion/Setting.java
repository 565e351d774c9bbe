package dev.calve.internal.launcher.expansion;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.calve.internal.column.PlainJson;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.launcher.options.CommaSeparated;
import dev.calve.internal.launcher.options.Flag;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.jspecify.annotations.Nullable;

/**
 * A flag as a field of a transform's configuration.
 *
 * @param toText makes the flag's text of the field's value
 */
record Setting(Flag flag, FieldType type, Function<Object, String> toText) {
  private static final FieldType MAP = FieldType.map(FieldType.STRING, FieldType.STRING);

  /** {@code parameter} is what the sink's method for the flag takes, if it has one. */
  static Setting of(Flag flag, @Nullable Class<?> parameter) {
    CommaSeparated list = flag.getter().getAnnotation(CommaSeparated.class);
    if (list != null && list.pairs()) {
      return new Setting(flag, MAP, value -> pairs((Map<?, ?>) value));
    } else if (list != null || parameter == List.class) {
      return new Setting(
          flag, FieldType.array(FieldType.STRING), value -> items(flag, (Collection<?>) value));
    } else if (parameter == Map.class || flag.name().endsWith("Properties")) {
      return new Setting(flag, MAP, PlainJson::write);
    } else if (parameter == double.class) {
      return new Setting(flag, FieldType.DOUBLE, value -> digits((Double) value));
    }
    Class<?> declared = flag.getter().getReturnType();
    FieldType type =
        flag.isSwitch()
            ? FieldType.BOOLEAN
            : declared == int.class || declared == Integer.class
                ? FieldType.INT32
                : FieldType.STRING;
    return new Setting(flag, type, Object::toString);
  }

  /** {@code sort_by} for {@code sortBy}. */
  static String nameOf(String flag) {
    return flag.replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT);
  }

  String name() {
    return nameOf(flag.name());
  }

  private static String items(Flag flag, Collection<?> items) {
    String text = items.stream().map(Object::toString).collect(joining(","));
    // Python sends a string that is given for a list as its characters.
    if (items.size() > 1 && items.stream().allMatch(item -> item.toString().length() == 1)) {
      throw new BadOptionException(
          ("Cannot use --%s: it takes a list, and got single characters. Write ['%s'], or if those"
                  + " are meant, ['%s'].")
              .formatted(
                  flag.name(), items.stream().map(Object::toString).collect(joining()), text));
    }
    return text;
  }

  private static String pairs(Map<?, ?> pairs) {
    return new TreeMap<>(pairs)
        .entrySet().stream()
            .map(pair -> pair.getKey() + ":" + requireNonNull(pair.getValue()))
            .collect(joining(","));
  }

  private static String digits(double value) {
    return Double.isFinite(value)
        ? BigDecimal.valueOf(value).toPlainString()
        : String.valueOf(value);
  }
}
