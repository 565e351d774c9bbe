package dev.calve.internal.launcher.status;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/**
 * Something that needs an operator's attention. {@code problem} and {@code remedy} are sentences.
 */
record Finding(Kind kind, String table, String problem, String remedy) {
  /** The most urgent first. Their names are stable, for programs. */
  enum Kind {
    CANNOT_RESUME,
    TABLE_LOST,
    MIRROR_BLOCKED,
    MIRROR_REJECTS,
    ROLLED_BACK,
    UNFINISHED_REPLAY,
    UNFINISHED_TYPE_CHANGE,
    MIRROR_BEHIND,
    STALE,
    SLOW_COMMITS,
    MANY_REJECTS,
    EQUALITY_DELETES,
    SMALL_FILES,
    MANY_DELETES,
    MANY_MANIFESTS,
    MANY_SNAPSHOTS;

    @JsonValue
    String code() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
