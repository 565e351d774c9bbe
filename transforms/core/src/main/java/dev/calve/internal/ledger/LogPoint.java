package dev.calve.internal.ledger;

import java.io.Serializable;
import java.util.Map;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A place between two transactions, from which a database's log can be read.
 *
 * @param file MySQL's binlog file; empty for PostgreSQL
 * @param offset in that file, or PostgreSQL's LSN
 * @param gtids the transactions before it, if MySQL numbers them
 * @param prepared where each XA transaction begins that is prepared here, and not yet decided
 */
public record LogPoint(
    String file, long offset, @Nullable String gtids, @Nullable Map<String, LogPoint> prepared)
    implements Serializable {
  /** Before anything has been read. */
  public static final LogPoint NONE = ofLsn(0);

  public static LogPoint ofLsn(long lsn) {
    return inFile("", lsn);
  }

  public static LogPoint inFile(String file, long offset) {
    return new LogPoint(file, offset, null, null);
  }

  /** The numbers by which points are ordered. */
  LongStream parts() {
    return file.isEmpty() ? LongStream.of(offset) : LongStream.of(fileNumber(), offset);
  }

  public boolean isBefore(LogPoint other) {
    return file.equals(other.file) ? offset < other.offset : fileNumber() < other.fileNumber();
  }

  private long fileNumber() {
    return file.isEmpty() ? -1 : Long.parseLong(file.substring(file.lastIndexOf('.') + 1));
  }

  /** As the database writes it. */
  @Override
  public String toString() {
    return file.isEmpty()
        ? "%X/%X".formatted(offset >>> 32, offset & 0xFFFF_FFFFL)
        : file + ":" + offset;
  }
}
