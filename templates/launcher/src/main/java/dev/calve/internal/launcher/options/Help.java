package dev.calve.internal.launcher.options;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.partitioningBy;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Describes flags, for the terminal and for the manual. */
public final class Help {
  private static final int WIDTH = 100;
  private static final int INDENT = 24;

  private Help() {}

  /** The command's own flags first, then those that it shares. */
  public static String terminal(Class<?> options) {
    StringBuilder text = new StringBuilder();
    for (Flag flag : ordered(options)) {
      StringBuilder line = new StringBuilder(("  --" + flag.name()));
      line.append(" ".repeat(Math.max(0, INDENT - 1 - line.length())));
      for (String word : flag.description().split(" ")) {
        if (line.length() + 1 + word.length() > WIDTH) {
          text.append(line).append('\n');
          line = new StringBuilder(" ".repeat(INDENT - 1));
        }
        line.append(' ').append(word);
      }
      text.append(line).append('\n');
    }
    return text.toString();
  }

  /** A table of the flags that {@code options} has and {@code shared} lacks. */
  public static String markdown(Class<?> options, Class<?> shared) {
    Set<String> omitted = Flag.own(shared).keySet();
    return table(ordered(options).stream().filter(flag -> !omitted.contains(flag.name())).toList());
  }

  /** A table of a command's flags, in which those that {@code others} has too are only named. */
  public static String markdownBeside(Class<?> options, Class<?> others) {
    Collection<Flag> described = Flag.own(others).values();
    Map<Boolean, List<Flag>> flags =
        ordered(options).stream().collect(partitioningBy(described::contains));
    return table(flags.getOrDefault(false, List.of()))
        + flags.getOrDefault(true, List.of()).stream()
            .map(flag -> "`--" + flag.name() + "`")
            .collect(joining(", ", "\nIt also takes ", ".\n"));
  }

  private static String table(List<Flag> flags) {
    return flags.stream()
        .map(flag -> "| `--" + flag.name() + "` | " + flag.description() + " |\n")
        .collect(joining("", "| Flag | Meaning |\n|---|---|\n", ""));
  }

  static List<Flag> ordered(Class<?> options) {
    return Flag.own(options).values().stream()
        .sorted(
            Comparator.comparing((Flag flag) -> !flag.isRequired())
                .thenComparing(flag -> flag.getter().getDeclaringClass() != options))
        .toList();
  }
}
