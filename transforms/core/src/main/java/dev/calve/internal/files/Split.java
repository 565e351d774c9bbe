package dev.calve.internal.files;

import dev.calve.internal.ledger.StreamKind;
import org.apache.beam.sdk.io.fs.MatchResult;

/**
 * The lines, blocks or row groups of a file that start in {@code [start, end)}, and the file as it
 * was listed. A file that cannot be split belongs whole to its first split.
 */
record Split(MatchResult.Metadata file, long start, long end) {
  String path() {
    return file.resourceId().toString();
  }

  String stream() {
    return StreamKind.FILE.stream(path() + "@" + start);
  }
}
