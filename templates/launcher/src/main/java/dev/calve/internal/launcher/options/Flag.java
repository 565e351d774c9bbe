package dev.calve.internal.launcher.options;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.calve.internal.config.BadOptionException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.beam.sdk.options.Default;
import org.apache.beam.sdk.options.Description;
import org.apache.beam.sdk.options.Validation;

/** One option, as its getter declares it. */
public record Flag(String name, Method getter) {
  /** The flags that an interface and its parents declare, by name, without those of Beam itself. */
  public static SortedMap<String, Flag> own(Class<?> options) {
    SortedMap<String, Flag> flags = all(options);
    flags
        .values()
        .removeIf(flag -> !flag.getter.getDeclaringClass().getName().startsWith("dev.calve."));
    return flags;
  }

  static SortedMap<String, Flag> all(Class<?> options) {
    SortedMap<String, Flag> flags = new TreeMap<>();
    for (Method method : options.getMethods()) {
      String name = method.getName().replaceFirst("^(get|is)(?=[A-Z])", "");
      if (method.getParameterCount() == 0 && !name.equals(method.getName())) {
        name = java.beans.Introspector.decapitalize(name);
        flags.put(name, new Flag(name, method));
      }
    }
    return flags;
  }

  Optional<Object> value(Object options) {
    try {
      return Optional.ofNullable(getter.invoke(options));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  public boolean isRequired() {
    return getter.isAnnotationPresent(Validation.Required.class);
  }

  public boolean isSwitch() {
    return getter.getReturnType() == boolean.class || getter.getReturnType() == Boolean.class;
  }

  /** Whether Beam takes it as a list, which may also be given in several flags. */
  boolean isRepeatable() {
    return List.class.isAssignableFrom(getter.getReturnType());
  }

  /** Whether its placeholders are left for the process that uses the value to expand. */
  boolean staysUnexpanded() {
    return getter.isAnnotationPresent(JsonIgnore.class) || name.endsWith("Properties");
  }

  /** Checks a value, and returns it in the form that Beam parses. */
  String check(String value) {
    Class<?> type = getter.getReturnType();
    String lower = word(value);
    if (isSwitch() || type.isEnum()) {
      if (!choices().contains(lower)) {
        throw new BadOptionException(
            "Cannot use --%s=%s: expected %s."
                .formatted(name, value, String.join(" or ", choices())));
      }
      return type.isEnum() ? lower.toUpperCase(Locale.ROOT).replace('-', '_') : lower;
    }
    boolean isInt = type == int.class || type == Integer.class;
    if ((isInt || type == long.class || type == Long.class)
        && !value.matches(isInt ? "-?\\d{1,9}" : "-?\\d{1,18}")) {
      throw new BadOptionException(
          "Cannot use --%s=%s: expected a whole number.".formatted(name, value));
    }
    return value;
  }

  public String description() {
    StringBuilder text = new StringBuilder(getter.getAnnotation(Description.class).value());
    if (getter.getReturnType().isEnum()) {
      text.append(" One of: ").append(String.join(", ", choices())).append('.');
    }
    if (isRequired()) {
      text.append(" Required.");
    }
    Stream.of(
            Optional.ofNullable(getter.getAnnotation(Default.String.class))
                .map(Default.String::value),
            Optional.ofNullable(getter.getAnnotation(Default.Enum.class)).map(d -> word(d.value())),
            Optional.ofNullable(getter.getAnnotation(Default.Integer.class))
                .map(d -> String.valueOf(d.value())))
        .flatMap(Optional::stream)
        .filter(value -> !value.isEmpty())
        .forEach(value -> text.append(" By default ").append(value).append('.'));
    return text.toString();
  }

  List<String> choices() {
    return isSwitch()
        ? List.of("true", "false")
        : Arrays.stream(getter.getReturnType().getEnumConstants())
            .map(c -> word(c.toString()))
            .toList();
  }

  private static String word(String constant) {
    return constant.toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
