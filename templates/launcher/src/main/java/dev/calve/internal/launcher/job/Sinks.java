package dev.calve.internal.launcher.job;

import dev.calve.TableWrite;
import dev.calve.WriteEvents;
import dev.calve.WriteRows;
import dev.calve.internal.config.LibraryErrors;
import dev.calve.internal.config.Problems;
import dev.calve.internal.config.Units;
import dev.calve.internal.launcher.options.Catalogs;
import dev.calve.internal.launcher.options.Flags;
import dev.calve.internal.launcher.options.LayoutOptions;
import dev.calve.internal.launcher.options.MaintainOptions;
import dev.calve.internal.launcher.options.SinkOptions;
import dev.calve.internal.launcher.options.TableOptions;
import dev.calve.internal.launcher.options.WriteOptions;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * Makes the sink that all templates share from its flags. A wrong flag is noted and left out, so
 * that the others are checked too.
 */
public final class Sinks {
  private Sinks() {}

  static WriteEvents events(SinkOptions options, Problems problems) {
    return withTables(of(WriteEvents::to, SinkOptions.class, options, problems), options, problems);
  }

  /** A sink for rows, which takes those of the flags that it has a method for. */
  public static WriteRows rows(SinkOptions options) {
    Problems problems = new Problems();
    WriteRows write =
        withTables(of(WriteRows::to, SinkOptions.class, options, problems), options, problems);
    problems.throwIfAny();
    return write;
  }

  /** A sink without the flags that only a running job takes. */
  public static WriteEvents writing(WriteOptions options, Problems problems) {
    return withTables(
        of(WriteEvents::to, WriteOptions.class, options, problems), options, problems);
  }

  /** A sink that is never applied, and only says which tables to maintain and how. */
  public static WriteEvents maintaining(MaintainOptions options, Problems problems) {
    WriteEvents write = of(WriteEvents::to, MaintainOptions.class, options, problems);
    Map<String, LayoutOptions> tables =
        problems.check(Map.of(), () -> Flags.tables(options.getTables()));
    for (Map.Entry<String, LayoutOptions> table : tables.entrySet()) {
      WriteEvents before = write;
      String age = table.getValue().getRetention();
      if (age != null) {
        write =
            check(
                problems,
                before,
                () ->
                    before.withTable(
                        table.getKey(),
                        own -> own.withRetention(Units.duration("retention", age))));
      }
    }
    return write;
  }

  private static <W extends TableWrite<?, W>, O extends TableOptions> W of(
      Function<String, W> to, Class<O> type, O options, Problems problems) {
    W named = check(problems, to.apply("any.table"), () -> to.apply(options.getTable()));
    W located = check(problems, named, () -> named.withCatalog(Catalogs.from(options)));
    return FlagBinder.bind(located, type, options, problems);
  }

  private static <W extends TableWrite<?, W>> W withTables(
      W common, WriteOptions options, Problems problems) {
    Map<String, LayoutOptions> tables =
        problems.check(Map.of(), () -> Flags.tables(options.getTables()));
    W write = common;
    for (Map.Entry<String, LayoutOptions> table : tables.entrySet()) {
      W before = write;
      UnaryOperator<W> own = each -> FlagBinder.bind(each, LayoutOptions.class, table.getValue());
      write = check(problems, before, () -> before.withTable(table.getKey(), own));
    }
    return write;
  }

  private static <W> W check(Problems problems, W fallback, Supplier<W> step) {
    return problems.check(fallback, () -> LibraryErrors.keepingFlags(step));
  }
}
