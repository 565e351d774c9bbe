package dev.calve.internal.launcher.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.calve.ReadFiles;
import dev.calve.ReadIceberg;
import dev.calve.WriteEvents;
import dev.calve.cdc.ReadDatabase;
import dev.calve.internal.config.FlagMethods;
import dev.calve.internal.launcher.options.CdcOptions;
import dev.calve.internal.launcher.options.FilesOptions;
import dev.calve.internal.launcher.options.Help;
import dev.calve.internal.launcher.options.IcebergOptions;
import dev.calve.internal.launcher.options.KafkaOptions;
import dev.calve.internal.launcher.options.KinesisOptions;
import dev.calve.internal.launcher.options.PubsubOptions;
import dev.calve.internal.launcher.options.PulsarOptions;
import dev.calve.kafka.ReadKafka;
import dev.calve.kinesis.ReadKinesis;
import dev.calve.pubsub.ReadPubsub;
import dev.calve.pulsar.ReadPulsar;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Flags and methods are paired by name, so the compiler cannot check them. */
class FlagBinderTest {
  /** Flags that concern the launcher or the whole job, and so have no method. */
  private static final Set<String> WITHOUT_METHOD =
      Set.of(
          "commitInterval",
          "config",
          "dryRun",
          "metricsHost",
          "metricsPort",
          "stateDir",
          "stuckAfter");

  static Stream<Arguments> templates() {
    return Stream.of(
        arguments(FilesOptions.class, ReadFiles.class),
        arguments(KafkaOptions.class, ReadKafka.class),
        arguments(CdcOptions.class, ReadDatabase.class),
        arguments(PubsubOptions.class, ReadPubsub.class),
        arguments(KinesisOptions.class, ReadKinesis.class),
        arguments(PulsarOptions.class, ReadPulsar.class),
        arguments(IcebergOptions.class, ReadIceberg.class));
  }

  /** A flag with no method would be ignored, and would stay in a library user's errors. */
  @ParameterizedTest
  @MethodSource("templates")
  void eachFlagHasAMethodAndEachMethodAFlag(Class<?> options, Class<?> source) {
    boolean refusesMetadata = source == ReadDatabase.class || source == ReadIceberg.class;
    List<String> flags =
        Pattern.compile("(?m)^  --(\\w+)")
            .matcher(Help.terminal(options))
            .results()
            .map(flag -> flag.group(1))
            .filter(flag -> !WITHOUT_METHOD.contains(flag))
            .filter(flag -> !(refusesMetadata && flag.equals("metadataColumns")))
            .toList();

    assertThat(methods(source).keySet()).containsExactlyInAnyOrderElementsOf(flags);
  }

  @ParameterizedTest
  @MethodSource("templates")
  void eachFlagHasItsMethodsTypeOrIsTextWithAParser(Class<?> options, Class<?> source) {
    Map<String, Method> bound = methods(source);
    bound.values().removeIf(method -> !FlagBinder.takesOneFlag(method));

    assertThat(bound.entrySet())
        .isNotEmpty()
        .allSatisfy(
            each -> {
              String flag = each.getKey();
              String getter = "get" + Character.toUpperCase(flag.charAt(0)) + flag.substring(1);
              Class<?> wanted = each.getValue().getParameterTypes()[0];
              assertThat(boxed(options.getMethod(getter).getReturnType()))
                  .isEqualTo(FlagBinder.PARSERS.containsKey(wanted) ? String.class : boxed(wanted));
            });
  }

  private static Map<String, Method> methods(Class<?> source) {
    Map<String, Method> methods = new HashMap<>(FlagMethods.of(WriteEvents.class));
    methods.putAll(FlagMethods.of(source));
    return methods;
  }

  private static Class<?> boxed(Class<?> type) {
    return MethodType.methodType(type).wrap().returnType();
  }
}
