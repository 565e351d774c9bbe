package dev.calve.internal.format.text;

import org.jspecify.annotations.Nullable;

/**
 * Finds the boundaries of records, in bytes that arrive in parts. The result depends only on the
 * bytes and on {@link #state}, never on how they were divided.
 */
public abstract class Framer {
  /** Where the record at hand starts. */
  protected long start;

  /** Where scanning goes on. */
  protected long at;

  /** Whether the record is too large, so that its first bytes have left the buffer. */
  protected boolean oversize;

  private long end;
  private @Nullable String problem;

  /** Resumes at the end of a record, with the {@link #state} that was saved there. */
  public void resume(long offset, long state) {
    start = offset;
    at = offset;
  }

  /** Scans up to {@code limit}, and says whether a record has ended. It may be empty. */
  public abstract boolean advance(ReadBuffer buffer, long limit);

  /** Says whether the end of the input ends a record. */
  public abstract boolean finish(ReadBuffer buffer);

  /** After {@link #finish} found no record: whether the input ends inside a record or an array. */
  public boolean isOpen() {
    return false;
  }

  /** Called when the record passes the size limit. True if that ended it at an earlier byte. */
  public boolean overflow(ReadBuffer buffer) {
    oversize = true;
    return false;
  }

  /** All that has to be known, besides the offset, to go on after the record that has ended. */
  public long state() {
    return 0;
  }

  /** Whether the record that has ended stands in an array of records. */
  public boolean isElement() {
    return false;
  }

  /** Turns false again if the bytes that were too many prove to be no part of a record. */
  public final boolean isOversize() {
    return oversize;
  }

  /** Moves past the record that has ended. */
  public final void next() {
    start = at;
    oversize = false;
  }

  public final long start() {
    return start;
  }

  /** Where the record's value ends, before any line break. */
  public final long end() {
    return end;
  }

  public final long at() {
    return at;
  }

  /** Why the record that has ended is to be rejected. */
  public final @Nullable String problem() {
    return problem;
  }

  public static boolean isBreak(byte value) {
    return value == '\n' || value == '\r';
  }

  /** Ends a record, and returns true. */
  protected final boolean complete(long valueEnd, long next, @Nullable String why) {
    end = valueEnd;
    at = next;
    problem = why;
    return true;
  }
}
