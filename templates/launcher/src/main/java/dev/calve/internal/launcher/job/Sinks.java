package dev.calve.internal.launcher.job;

import dev.calve.WriteEvents;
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
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * Makes the sink that all templates share from its flags. A wrong flag is noted and left out, so
 * that the others are checked too.
 */
public final class Sinks {
  private Sinks() {}

  static WriteEvents events(SinkOptions options, Problems problems) {
    return withTables(of(SinkOptions.class, options, problems), options, problems);
  }

  /** A sink without the flags that only a running job takes. */
  public static WriteEvents writing(WriteOptions options, Problems problems) {
    return withTables(of(WriteOptions.class, options, problems), options, problems);
  }

  /** A sink that is never applied, and only says which tables to maintain and how. */
  public static WriteEvents maintaining(MaintainOptions options, Problems problems) {
    WriteEvents write = of(MaintainOptions.class, options, problems);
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

  private static <O extends TableOptions> WriteEvents of(
      Class<O> type, O options, Problems problems) {
    WriteEvents named =
        check(problems, WriteEvents.to("any.table"), () -> WriteEvents.to(options.getTable()));
    WriteEvents located = check(problems, named, () -> named.withCatalog(Catalogs.from(options)));
    return FlagBinder.bind(located, type, options, problems);
  }

  private static WriteEvents withTables(
      WriteEvents common, WriteOptions options, Problems problems) {
    Map<String, LayoutOptions> tables =
        problems.check(Map.of(), () -> Flags.tables(options.getTables()));
    WriteEvents write = common;
    for (Map.Entry<String, LayoutOptions> table : tables.entrySet()) {
      WriteEvents before = write;
      UnaryOperator<WriteEvents> own =
          each -> FlagBinder.bind(each, LayoutOptions.class, table.getValue());
      write = check(problems, before, () -> before.withTable(table.getKey(), own));
    }
    return write;
  }

  private static WriteEvents check(
      Problems problems, WriteEvents fallback, Supplier<WriteEvents> step) {
    return problems.check(fallback, () -> LibraryErrors.keepingFlags(step));
  }
}
