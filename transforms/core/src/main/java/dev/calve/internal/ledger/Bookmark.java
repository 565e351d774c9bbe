package dev.calve.internal.ledger;

import dev.calve.internal.config.StoredJson;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far a database's log is read: the ledger's position, and all that is needed to go on from it.
 *
 * <p>A change's own LSN is no position: it goes backwards where transactions overlap, and repeats
 * in a bulk load. So reading always goes on between transactions, and counts the changes after.
 *
 * @param round goes up with each decision of the reader. It follows the clock, so that a reader
 *     which went back to the ledger passes all that it had emitted before.
 * @param point where the transaction before ended
 * @param index how many changes of the next transaction are done
 * @param records goes up with each record and each chunk, and numbers rejects
 * @param state the id of the document that says which tables are mirrored; empty before there is
 *     one
 * @param notes null in version 1
 */
public record Bookmark(
    long round, LogPoint point, long index, long records, String state, @Nullable Notes notes) {
  private static final int VERSION = 2;
  private static final Bookmark START = new Bookmark(0, LogPoint.NONE, 0, 0, "", null);

  /**
   * What changes too often for the state's document.
   *
   * @param asOf all that the database had committed by this time is read, in epoch milliseconds
   * @param slotBytes how much log the replication slot kept on the server
   * @param cascading the mirrors that may lack what a foreign key's action did
   * @param endOf the bounded job that has nothing more to read
   */
  public record Notes(
      long asOf, @Nullable Long slotBytes, List<String> cascading, @Nullable String endOf) {}

  public static Bookmark of(Position position) {
    return position.isStart()
        ? START
        : StoredJson.read(
            "the position in the database", VERSION, Bookmark.class, position.proof());
  }

  /** The pipeline's place in its database's log, if it reads a database. */
  public static Optional<Bookmark> in(Ledger ledger) {
    return ledger.streams().entrySet().stream()
        .filter(stream -> StreamKind.isDatabase(stream.getKey()))
        .map(stream -> of(stream.getValue()))
        .max(Comparator.comparingLong(Bookmark::round));
  }

  public static boolean isInsideTransaction(Position position) {
    return !position.isStart() && position.part(position.parts().size() - 2) > 0;
  }

  /** Whether the reader made a decision in this range, on which other readers may wait. */
  public static boolean beginsRound(Range range) {
    return !range.end().isStart()
        && (range.start().isStart() || range.start().part(0) != range.end().part(0));
  }

  public Position toPosition() {
    long[] parts =
        Stream.of(LongStream.of(round), point.parts(), LongStream.of(index, records))
            .flatMapToLong(part -> part)
            .toArray();
    return Position.of(parts).withProof(StoredJson.write(VERSION, this));
  }
}
