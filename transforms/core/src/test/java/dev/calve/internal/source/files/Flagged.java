package dev.calve.internal.source.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.internal.format.FormatSettings;
import dev.calve.internal.format.RecordPath;
import dev.calve.internal.format.SchemaSettings;
import dev.calve.internal.format.TextSettings;
import dev.calve.option.DateOrder;
import dev.calve.option.Format;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Format settings from flags, each written {@code name=value}. */
final class Flagged {
  private Flagged() {}

  static FormatSettings with(String... flags) {
    Map<String, String> given = new HashMap<>();
    Stream.of(flags)
        .filter(flag -> !flag.isEmpty())
        .forEach(flag -> given.put(flag.split("=")[0], flag.split("=")[1]));
    Function<String, Optional<String>> flag = name -> Optional.ofNullable(given.remove(name));
    FormatSettings settings =
        new FormatSettings(
            flag.apply("format").map(Format::valueOf).orElse(null),
            SchemaSettings.NONE,
            new TextSettings(
                flag.apply("encoding").orElse(null),
                flag.apply("csvSeparator").map(text -> text.charAt(0)).orElse(null),
                flag.apply("csvColumns").map(text -> List.of(text.split(","))).orElse(List.of()),
                flag.apply("csvSkipLines").map(Integer::valueOf).orElse(null),
                flag.apply("decimalMark").map(text -> text.charAt(0)).orElse(null),
                flag.apply("csvNulls").map(text -> List.of(text.split(","))).orElse(List.of()),
                flag.apply("dateOrder").map(DateOrder::valueOf).orElse(DateOrder.AUTO)),
            flag.apply("recordPath").map(RecordPath::parse).orElse(null));
    assertThat(given).isEmpty();
    return settings;
  }
}
