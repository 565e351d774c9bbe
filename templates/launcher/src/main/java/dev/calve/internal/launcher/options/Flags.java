package dev.calve.internal.launcher.options;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.OptionalModule;
import dev.calve.internal.config.Problems;
import dev.calve.internal.config.Secrets;
import dev.calve.internal.config.Spelling;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.jspecify.annotations.Nullable;

/**
 * Turns a command line and its {@code --config} into Beam options, with errors meant for people.
 */
public final class Flags {
  private static final Pattern ARGUMENT = Pattern.compile("(?s)--([\\w.-]+)(?:=(.*))?");

  private Flags() {}

  public static <T extends ConfigOptions> T parse(Class<T> type, String... args) {
    Problems problems = new Problems();
    Map<String, Flag> known = new HashMap<>();
    boolean isJob = SinkOptions.class.isAssignableFrom(type);
    boolean runsPipeline = isJob || type == MaintainOptions.class;
    if (runsPipeline) {
      known.putAll(beamFlags());
    }
    known.putAll(Flag.own(type));

    Map<String, String> values = fromArguments(args, known, problems);
    String config = values.get("config");
    if (config != null) {
      Map<String, String> saved =
          new LinkedHashMap<>(
              problems.check(Map.of(), () -> ConfigFile.read(Secrets.expand(config))));
      if (type == ReplayOptions.class && "true".equalsIgnoreCase(saved.get("dryRun"))) {
        problems.add("Cannot replay with dryRun in --config: a replay always writes. Take it out.");
      }
      // So that a job's file also serves the commands that look after its tables.
      saved
          .keySet()
          .removeIf(name -> !isJob && !known.containsKey(name) && jobFlags().containsKey(name));
      saved.forEach(values::putIfAbsent);
    }
    if (!runsPipeline) {
      return create(type, values, known, problems);
    }
    // Flink is given by name, as a build for another runner lacks its class.
    values.putIfAbsent("runner", "FlinkRunner");
    if ("DataflowRunner".equalsIgnoreCase(values.get("runner"))
        && !known.containsKey("dataflowEndpoint")) {
      throw new BadOptionException(
          "Cannot use --runner=DataflowRunner. " + OptionalModule.DATAFLOW.remedy());
    }
    if (values.get("runner").matches("(?i)Spark\\w*") && !known.containsKey("sparkMaster")) {
      throw new BadOptionException(
          "Cannot use --runner=" + values.get("runner") + ". " + OptionalModule.SPARK.remedy());
    }
    return create(type, values, known, problems);
  }

  /** From the values of Calve's own flags, by name, as a command line would give them. */
  public static <T extends PipelineOptions> T of(Class<T> type, Map<String, String> values) {
    return create(type, values, Flag.own(type), new Problems());
  }

  /** Parses {@code --tables}: for each table, flags of {@link LayoutOptions}. */
  public static Map<String, LayoutOptions> tables(@Nullable String json) {
    Map<String, LayoutOptions> tables = new LinkedHashMap<>();
    Map<String, Flag> known = Flag.own(LayoutOptions.class);
    map("tables", json, true)
        .forEach(
            (table, flags) -> {
              Map<String, String> values = map("tables", flags, true);
              for (String name : values.keySet()) {
                if (!known.containsKey(name)) {
                  throw new BadOptionException(
                      "Cannot use '%s' for %s in --tables: a table can have its own %s.%s"
                          .formatted(
                              name,
                              table,
                              String.join(", ", known.keySet()),
                              Spelling.suggest(name, known.keySet())));
                }
              }
              tables.put(
                  Secrets.expand(table),
                  create(LayoutOptions.class, values, known, new Problems()));
            });
    return tables;
  }

  /** The values of the flags that {@code type} declares, by name, without those that are null. */
  public static <T> Map<String, Object> values(Class<T> type, T options) {
    Map<String, Object> values = new LinkedHashMap<>();
    Flag.own(type).forEach((name, flag) -> flag.value(options).ifPresent(v -> values.put(name, v)));
    return values;
  }

  private static Map<String, Flag> beamFlags() {
    Map<String, Flag> flags = new HashMap<>();
    PipelineOptionsFactory.getRegisteredOptions().forEach(each -> flags.putAll(Flag.all(each)));
    return flags;
  }

  private static Map<String, Flag> jobFlags() {
    Map<String, Flag> flags = beamFlags();
    Stream.of(
            KafkaOptions.class,
            FilesOptions.class,
            CdcOptions.class,
            PubsubOptions.class,
            KinesisOptions.class,
            PulsarOptions.class,
            IcebergOptions.class)
        .forEach(each -> flags.putAll(Flag.own(each)));
    return flags;
  }

  private static <T extends PipelineOptions> T create(
      Class<T> type, Map<String, String> values, Map<String, Flag> known, Problems problems) {
    List<String> checked = new ArrayList<>();
    values.forEach(
        (name, value) -> {
          Flag flag = known.get(name);
          if (flag == null) {
            String hint = Spelling.suggest(name, known.keySet());
            problems.add("Cannot use --" + name + ": there is no such option." + hint);
          } else {
            problems.check(() -> checked.add("--" + name + "=" + flag.check(expand(flag, value))));
          }
        });
    for (Flag flag : Flag.own(type).values()) {
      if (flag.isRequired() && values.getOrDefault(flag.name(), "").isBlank()) {
        problems.add("Cannot start without --" + flag.name() + ". " + flag.description());
      }
    }
    problems.throwIfAny();
    try {
      return PipelineOptionsFactory.fromArgs(checked.toArray(String[]::new)).as(type);
    } catch (IllegalArgumentException e) {
      throw new BadOptionException("Cannot use the runner's options: " + e.getMessage(), e);
    }
  }

  private static String expand(Flag flag, String value) {
    // The flags inside --tables are expanded one by one, or a secret would reach their properties.
    boolean holdsFlags = flag.name().equals("tables") && value.strip().startsWith("{");
    return holdsFlags || flag.staysUnexpanded() ? value : Secrets.expand(value);
  }

  /** Parses an option that is a JSON object of plain values. It may hold secrets. */
  public static Map<String, String> map(String option, @Nullable String json) {
    return map(option, json, false);
  }

  /** With {@code nested}, a value may be an object too, and is then given as JSON. */
  private static Map<String, String> map(String option, @Nullable String json, boolean nested) {
    Map<String, String> map = new LinkedHashMap<>();
    if (json == null || json.isBlank()) {
      return map;
    }
    String failure =
        "Cannot read --"
            + option
            + ": expected a JSON object "
            + (nested
                ? "with an object of flags for each table."
                : "of plain values, such as {\"key\":\"value\"}.");
    try {
      JsonNode object =
          new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS).readTree(json);
      if (!object.isObject()
          || object
              .valueStream()
              .anyMatch(
                  value -> value.isArray() || value.isNull() || (value.isObject() && !nested))) {
        throw new BadOptionException(failure);
      }
      object.forEachEntry(
          (key, value) -> map.put(key, value.isObject() ? value.toString() : value.asText()));
      return map;
    } catch (JsonProcessingException quotesTheText) {
      throw new BadOptionException(failure);
    }
  }

  private static Map<String, String> fromArguments(
      String[] args, Map<String, Flag> known, Problems problems) {
    Map<String, String> values = new LinkedHashMap<>();
    for (int i = 0; i < args.length; i++) {
      Matcher argument = ARGUMENT.matcher(args[i]);
      if (!argument.matches()) {
        // The argument is not quoted, as it may be part of a secret that the shell split.
        problems.add(
            "Cannot use argument "
                + (i + 1)
                + " of the command: write each as --name=value, in quotes if it has spaces.");
        continue;
      }
      String name = argument.group(1);
      String value = argument.group(2);
      Flag flag = known.get(name);
      if (value == null && flag != null && !flag.isSwitch()) {
        problems.add("Cannot use --" + name + " without a value: write --" + name + "=VALUE.");
      }
      if (value != null && flag != null && flag.isRepeatable()) {
        values.merge(name, value, (earlier, more) -> earlier + "," + more);
      } else if (values.put(name, value == null ? "true" : value) != null) {
        problems.add("Cannot use --" + name + " twice. A list is one value, with commas.");
      }
    }
    return values;
  }
}
