package dev.calve.internal.launcher;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.launcher.job.Job;
import dev.calve.internal.launcher.job.Sources;
import dev.calve.internal.launcher.options.CdcOptions;
import dev.calve.internal.launcher.options.Flags;
import dev.calve.internal.launcher.terminal.Terminal;
import dev.calve.internal.source.DatabaseConnector;
import dev.calve.internal.source.DatabaseConnector.TableVerdict;
import java.util.List;

/** The commands that look after a database's mirrors. */
final class MirrorCommands {
  private MirrorCommands() {}

  static void verify(String[] flags) {
    List<TableVerdict> verdicts =
        database(Flags.parse(CdcOptions.class, flags))
            .verify(line -> Terminal.result(Terminal.inert(line)));
    verdicts.forEach(verdict -> Terminal.note(Terminal.inert(describe(verdict))));
    long differing = verdicts.stream().filter(verdict -> verdict.differentRows() > 0).count();
    if (differing > 0) {
      throw new RefusedException(
          "Rows differ in %s. To copy a table again, run calve resync with it in --sourceTables. If it has rejects, see to those first."
              .formatted(Terminal.count(differing, "mirror")));
    }
  }

  static void resync(String[] flags) {
    CdcOptions options = Flags.parse(CdcOptions.class, flags);
    if (options.getDryRun()) {
      throw new BadOptionException("Cannot resync with --dryRun. Leave it out.");
    }
    Terminal.note(
        Terminal.inert(
            "The job will copy %s again, now or when it next runs. Until a copy is whole, readers see the old rows."
                .formatted(String.join(", ", database(options).resync()))));
  }

  private static DatabaseConnector database(CdcOptions options) {
    return Job.of(options, Sources::database).database();
  }

  private static String describe(TableVerdict verdict) {
    if (verdict.unchecked() != null && verdict.equalRows() + verdict.differentRows() == 0) {
      return "%s: not compared, as %s.".formatted(verdict.table(), verdict.unchecked());
    }
    return "%s: %s equal, %,d different%s."
        .formatted(
            verdict.table(),
            Terminal.count(verdict.equalRows(), "row"),
            verdict.differentRows(),
            verdict.unchecked() == null ? "" : "; " + verdict.unchecked());
  }
}
