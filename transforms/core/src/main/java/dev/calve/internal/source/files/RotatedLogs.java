package dev.calve.internal.source.files;

import dev.calve.internal.source.files.FoundFile.Place;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Tells which unknown files beside the input were in it after reading began, as app.log.1 was if
 * app.log has been rotated twice between two listings. Older ones were never asked for.
 */
final class RotatedLogs {
  private final Map<String, Long> firstReadByLog = new HashMap<>();
  private final long watchedSince;

  /** {@code watchedSince} is {@code Long.MAX_VALUE} for a bounded load. */
  RotatedLogs(KnownFiles known, List<SourceFile> files, long watchedSince) {
    this.watchedSince = watchedSince;
    Set<String> rotated = new HashSet<>();
    Set<String> inInput = new HashSet<>();
    for (SourceFile file : files) {
      (file.found().place() == Place.INPUT ? inInput : rotated).add(file.prefixHashIfKnown());
    }
    if (rotated.isEmpty()) {
      return;
    }
    for (KnownFile file : known.all()) {
      SplitProof.Stamp stamp = file.stamp();
      // Without a sign of rotation, data.csv.1 may be a second download and no former data.csv.
      boolean showsRotation =
          rotated.contains(file.prefixHash()) || !inInput.contains(file.prefixHash());
      if (stamp != null && showsRotation) {
        firstReadByLog.merge(file.path(), stamp.modified(), Math::min);
        String log = RotationNames.logOf(file.path());
        if (log != null) {
          firstReadByLog.merge(log, stamp.modified(), Math::min);
        }
      }
    }
  }

  boolean wasInInput(FoundFile file) {
    String log = RotationNames.logOf(file.path());
    return log != null
        && file.modified()
            > Math.min(watchedSince, firstReadByLog.getOrDefault(log, Long.MAX_VALUE));
  }
}
