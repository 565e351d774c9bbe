package dev.calve.internal.source;

import dev.calve.internal.ledger.LedgerView;
import dev.calve.internal.ledger.OffsetBounds;
import dev.calve.internal.ledger.Position;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** An open connection to a source. It lists streams, seeks and polls, on one thread. */
public interface Cursor extends AutoCloseable {
  /**
   * A stream that the source has.
   *
   * @param spread assigns the stream to a reader, modulo their number. It never changes, and is
   *     consecutive for the streams of one topic or file.
   */
  record Listed(String name, int spread) {}

  /**
   * Records that continue a stream up to {@code end}. There may be none.
   *
   * @param isAwaited whether some reader waits for their commit, which so should not wait
   */
  record Polled(String stream, RawRecords records, Position end, boolean isAwaited) {
    public Polled(String stream, RawRecords records, Position end) {
      this(stream, records, end, false);
    }
  }

  /**
   * What a reader's share of the source held at one time.
   *
   * @param asOf that time, in epoch milliseconds
   * @param offsets the bounds of each stream, if its records are numbered. If this is empty, all
   *     that the share held at that time has been polled.
   */
  record Extent(long asOf, Map<String, OffsetBounds> offsets) {}

  /**
   * The streams that exist, and any of the committed ones that are gone and must still be brought
   * to an end. One that is no longer listed is no longer read.
   */
  List<Listed> list(Map<String, Position> committed) throws IOException;

  /** Lists the streams, for a source that needs more than the ledger's positions to name them. */
  default List<Listed> list(ReaderView view) throws IOException {
    return list(view.committed());
  }

  /** Whether all listed streams are read, and a new listing is needed to go on or to end. */
  default boolean wantsListing() {
    return false;
  }

  /** Whether what it reads next depends on a commit, so that it should see the ledger often. */
  default boolean awaitsLedger() {
    return false;
  }

  /** Reads a listed stream from here on, and forgets what it had fetched of it. */
  void seek(String stream, Position from) throws IOException;

  /** False before the stream's first seek, and once it was released as it seemed to be gone. */
  boolean isReading(String stream);

  /** Passes the ledger on, so that committed data is released and waiting streams can start. */
  default void follow(LedgerView ledger) {}

  /** What has arrived in the streams that are being read. Waits only briefly. */
  List<Polled> poll() throws IOException;

  /** Whether a bounded connector has nothing more in the streams that are being read. */
  boolean isAtEnd();

  /** The source's extent, if it is newer than at the last call. Only the first call may wait. */
  default Optional<Extent> extent() {
    return Optional.empty();
  }

  /** An estimate of what is unread. */
  long backlogBytes();

  @Override
  void close() throws IOException;
}
