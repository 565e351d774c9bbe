package dev.calve.internal.format.json;

import dev.calve.internal.format.RecordPath;
import java.util.Collections;

/**
 * What a {@link PathFramer} needs to go on inside an array of records. A file's position keeps it
 * as one number, so it is a stored format. The lowest eight bits are left to the other framers.
 *
 * @param indentation that of the last element that started a line, or -1
 * @param pathLength the number of the path's steps
 */
public record PathState(
    boolean flushLeft,
    boolean afterDamage,
    boolean afterFirstDocument,
    int indentation,
    int pathLength,
    int pathHash) {
  private static final long IN_ELEMENTS = 1 << 8;
  private static final long FLUSH_LEFT = 1 << 9;
  private static final long AFTER_DAMAGE = 1 << 10;
  private static final long AFTER_FIRST = 1 << 11;
  private static final int INDENTATION_SHIFT = 12;
  private static final int LENGTH_SHIFT = 22;
  private static final int HASH_SHIFT = 30;

  /** Whether reading can go on with this path from a state that any framer has saved. */
  public static boolean fits(long state, RecordPath path) {
    return !isInElements(state) || of(state).pathHash == path.storedHash();
  }

  /** A path as long as the one that a state was saved with, which is enough to end its document. */
  public static RecordPath standIn(long state) {
    return new RecordPath(Collections.nCopies(of(state).pathLength, ""));
  }

  static boolean isInElements(long state) {
    return (state & IN_ELEMENTS) != 0;
  }

  static PathState of(long state) {
    return new PathState(
        (state & FLUSH_LEFT) != 0,
        (state & AFTER_DAMAGE) != 0,
        (state & AFTER_FIRST) != 0,
        ((int) (state >>> INDENTATION_SHIFT) & 0x3FF) - 1,
        (int) (state >>> LENGTH_SHIFT) & 0xFF,
        (int) (state >>> HASH_SHIFT));
  }

  long toNumber() {
    return IN_ELEMENTS
        | (flushLeft ? FLUSH_LEFT : 0)
        | (afterDamage ? AFTER_DAMAGE : 0)
        | (afterFirstDocument ? AFTER_FIRST : 0)
        | ((indentation + 1L) << INDENTATION_SHIFT)
        | ((long) pathLength << LENGTH_SHIFT)
        | (Integer.toUnsignedLong(pathHash) << HASH_SHIFT);
  }
}
