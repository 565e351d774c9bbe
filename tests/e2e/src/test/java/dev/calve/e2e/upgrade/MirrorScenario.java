package dev.calve.e2e.upgrade;

import static dev.calve.testing.Exec.args;

import java.util.List;
import org.junit.jupiter.api.AutoClose;

/** The jobs that {@link FreezeMirrors} runs on one database. */
abstract class MirrorScenario extends FrozenScenario {
  /** Each has a namespace, a slot and a publication of its name. */
  record MirrorJob(String name, List<String> tables) {
    String pipelineId() {
      return name + ".{table}";
    }

    String anchor() {
      return name + ".calve_rejects";
    }
  }

  /** It has ended by itself, between two transactions. */
  static final MirrorJob STOPPED =
      new MirrorJob("stopped", List.of("orders", "visits", "kinds", "trimmed"));

  /** It was killed in the middle of a transaction. */
  static final MirrorJob CUT = new MirrorJob("cut", List.of("pages"));

  /** It was killed in the middle of its first copy. */
  static final MirrorJob COPYING = new MirrorJob("copying", List.of("big"));

  @AutoClose FrozenDatabase db;

  List<String> source(MirrorJob job) {
    return args(
        "--table=" + job.pipelineId(),
        "--sourceUrl=" + db.url(),
        "--sourceTables=" + String.join(",", job.tables()),
        "--maintenance=off",
        "--parallelism=1",
        "--commitInterval=1s",
        db.isPostgres
            ? List.of("--slotName=" + job.name(), "--publicationName=" + job.name())
            : List.of());
  }
}
