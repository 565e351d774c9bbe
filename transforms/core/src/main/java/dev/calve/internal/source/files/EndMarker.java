package dev.calve.internal.source.files;

import dev.calve.internal.format.RecordPath;
import dev.calve.internal.format.text.StoredFile;
import java.io.IOException;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A mark in a bookmark that the file, with its present size and bytes, has no more records. It
 * saves decompressing the file again, or rejecting its damaged end twice. It is a stored format.
 */
final class EndMarker {
  /** Under {@code --watch} an unfinished end is left for later, and a run without it takes that. */
  private static final String WATCHED = "w";

  private static final String DAMAGED = "d";
  private static final String UNREAD = "p";
  private static final Pattern SIZE = Pattern.compile("[wd]?(\\d+)-.*");

  private EndMarker() {}

  static String of(StoredFile file, boolean watch) throws IOException {
    return (watch ? WATCHED : "") + file.size() + "-" + file.fingerprint(file.size());
  }

  /** An intact copy of a damaged file has the same size and ends, so this hashes all its bytes. */
  static String ofDamaged(StoredFile file) throws IOException {
    return DAMAGED + file.size() + "-" + Long.toHexString(file.hash(0, file.size()));
  }

  /**
   * For a file that gave no record with this path. Unlike the others, it holds for no other path.
   */
  static String ofUnread(StoredFile file, RecordPath path) throws IOException {
    return UNREAD + Integer.toHexString(path.storedHash()) + "-" + of(file, false);
  }

  static boolean isUnread(String endMarker, StoredFile file, RecordPath path) throws IOException {
    return endMarker.startsWith(UNREAD) && endMarker.equals(ofUnread(file, path));
  }

  static boolean holds(String endMarker, StoredFile file, boolean watch) throws IOException {
    return size(endMarker).orElse(-1) == file.size()
        && endMarker.equals(
            endMarker.startsWith(DAMAGED)
                ? ofDamaged(file)
                : of(file, watch && isWatched(endMarker)));
  }

  static boolean isWatched(String endMarker) {
    return endMarker.startsWith(WATCHED);
  }

  /** The size of the file when it was marked. */
  static OptionalLong size(String endMarker) {
    Matcher size = SIZE.matcher(endMarker);
    return size.matches() ? OptionalLong.of(Long.parseLong(size.group(1))) : OptionalLong.empty();
  }
}
