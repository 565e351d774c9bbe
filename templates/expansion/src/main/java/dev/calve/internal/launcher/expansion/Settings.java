package dev.calve.internal.launcher.expansion;

import dev.calve.WriteEvents;
import dev.calve.WriteRows;
import dev.calve.internal.column.PlainJson;
import dev.calve.internal.config.FlagMethods;
import dev.calve.internal.config.LibraryErrors;
import dev.calve.internal.config.Problems;
import dev.calve.internal.launcher.options.Flag;
import dev.calve.internal.launcher.options.LayoutOptions;
import dev.calve.internal.launcher.options.SinkOptions;
import java.lang.reflect.Method;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.values.Row;

/** A transform's configuration, which is a template's flags under Beam's names and with types. */
record Settings(List<Setting> all) {
  /** These say how the launcher runs a job. */
  private static final Set<String> LAUNCHERS_OWN =
      Set.of("config", "dryRun", "metricsHost", "metricsPort", "stateDir");

  private static final Map<String, Method> SINK = FlagMethods.of(WriteEvents.class);

  static Settings ofTemplate(Class<? extends SinkOptions> options) {
    return of(options, flag -> !LAUNCHERS_OWN.contains(flag));
  }

  static Settings ofRows() {
    Set<String> taken = FlagMethods.of(WriteRows.class).keySet();
    return of(SinkOptions.class, flag -> taken.contains(flag) || flag.equals("commitInterval"));
  }

  private static Settings of(Class<?> options, Predicate<String> isOffered) {
    return new Settings(
        Flag.own(options).values().stream()
            .filter(flag -> isOffered.test(flag.name()))
            .map(flag -> flag.name().equals("tables") ? tables(flag, isOffered) : plain(flag))
            .toList());
  }

  private static Setting plain(Flag flag) {
    Method method = SINK.get(flag.name());
    return Setting.of(flag, method == null ? null : method.getParameterTypes()[0]);
  }

  private static Setting tables(Flag flag, Predicate<String> isOffered) {
    Settings own = of(LayoutOptions.class, isOffered);
    return new Setting(
        flag,
        FieldType.map(FieldType.STRING, FieldType.row(own.schema())),
        value -> {
          Map<Object, Map<String, String>> tables = new TreeMap<>();
          ((Map<?, ?>) value).forEach((table, row) -> tables.put(table, own.flags((Row) row)));
          return PlainJson.write(tables);
        });
  }

  /** Writes the flags in a message or a description as their settings are named. */
  static String reword(String text) {
    return LibraryErrors.renameFlags(text, Setting::nameOf);
  }

  Schema schema() {
    return all.stream()
        .map(
            setting ->
                Schema.Field.of(setting.name(), setting.type())
                    .withNullable(!setting.flag().isRequired())
                    .withDescription(describe(setting)))
        .collect(Schema.toSchema());
  }

  /** The text of each flag that is given, by the flag's name. */
  Map<String, String> flags(Row configuration) {
    Map<String, String> flags = new LinkedHashMap<>();
    Problems problems = new Problems();
    for (Setting setting : all) {
      Object value = configuration.getValue(setting.name());
      if (value != null) {
        problems.check(() -> flags.put(setting.flag().name(), setting.toText().apply(value)));
      }
    }
    problems.throwIfAny();
    return flags;
  }

  private static String describe(Setting setting) {
    return reword(setting.flag().description())
        .replace("JSON object", "map")
        .replace(", separated by commas", "");
  }
}
