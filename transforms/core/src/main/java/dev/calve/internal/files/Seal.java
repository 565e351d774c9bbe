package dev.calve.internal.files;

import dev.calve.internal.content.StoredFile;
import java.io.IOException;

/** Says that a file, as it is stored now, has nothing more to give. */
final class Seal {
  /** Under {@code --watch} an unfinished end is left for later, and a run without it takes that. */
  private static final String WATCHED = "w";

  private Seal() {}

  static String of(StoredFile file, boolean watch) throws IOException {
    return (watch ? WATCHED : "") + file.size() + "-" + file.fingerprint(file.size());
  }

  static boolean holds(String seal, StoredFile file, boolean watch) throws IOException {
    return !seal.isEmpty() && seal.equals(of(file, watch && seal.startsWith(WATCHED)));
  }
}
