package dev.calve.internal.source.cdc.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.calve.internal.format.Change.Operation;
import dev.calve.internal.format.mirror.Cells;
import dev.calve.internal.ledger.LogPoint;
import dev.calve.internal.source.cdc.database.Log;
import dev.calve.internal.source.cdc.database.Sql;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.replication.LogSequenceNumber;
import org.postgresql.replication.PGReplicationStream;

/**
 * Reads a slot with version 1 of the {@code pgoutput} protocol, which sends only whole
 * transactions.
 */
final class PgOutput implements Log {
  private static final Instant POSTGRES_EPOCH = Instant.parse("2000-01-01T00:00:00Z");
  private static final long ASK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /** Past this many, it forgets the transactions that queries see. */
  private static final int MOST_UNSETTLED = 100_000;

  private final Sql connection;
  private final Sql queries;
  private final String action;
  private final PGReplicationStream stream;
  private final Map<Integer, Relation> relations = new HashMap<>();
  private final Queue<Event> queued = new ArrayDeque<>();
  private final List<Long> unsettled = new ArrayList<>();
  private long point;
  private boolean isInTransaction;
  private long askedAt;

  PgOutput(Sql connection, Sql queries, String slot, String publication, LogPoint from) {
    this.connection = connection;
    this.queries = queries;
    this.action = "read the slot " + slot + " of";
    this.point = from.offset();
    this.stream =
        connection.with(
            action,
            open ->
                open.unwrap(PGConnection.class)
                    .getReplicationAPI()
                    .replicationStream()
                    .logical()
                    .withSlotName(slot)
                    .withStartPosition(LogSequenceNumber.valueOf(from.offset()))
                    .withSlotOption("proto_version", 1)
                    .withSlotOption("publication_names", publication)
                    .withStatusInterval(1, TimeUnit.SECONDS)
                    // Or else the driver would move an idle slot past what the tables have.
                    .withAutomaticFlush(false)
                    .start());
  }

  @Override
  public @Nullable Event next() {
    while (queued.isEmpty()) {
      ByteBuffer message =
          connection.with(action, open -> Optional.ofNullable(stream.readPending())).orElse(null);
      if (message == null) {
        return idle();
      }
      read(message);
    }
    return queued.remove();
  }

  @Override
  public boolean isSettled() {
    VisibleTransactions visible = VisibleTransactions.of(queries);
    unsettled.removeIf(visible::test);
    return unsettled.isEmpty();
  }

  @Override
  public void acknowledge(LogPoint committed) {
    LogSequenceNumber lsn = LogSequenceNumber.valueOf(committed.offset());
    if (lsn.compareTo(stream.getLastFlushedLSN()) > 0) {
      stream.setFlushedLSN(lsn);
      stream.setAppliedLSN(lsn);
      sendStatus();
    }
  }

  @Override
  public void close() {
    connection.close();
  }

  /**
   * The server answers a status with how far it has read, past transactions that it had nothing to
   * send of.
   */
  private @Nullable Event idle() {
    long heard = stream.getLastReceiveLSN().asLong();
    if (!isInTransaction && heard > point) {
      point = heard;
      return new Idle(LogPoint.ofLsn(heard));
    } else if (System.nanoTime() - askedAt > ASK_NANOS) {
      sendStatus();
    }
    return null;
  }

  private void sendStatus() {
    askedAt = System.nanoTime();
    connection.with(
        action,
        open -> {
          stream.forceUpdateStatus();
          return stream;
        });
  }

  private void read(ByteBuffer message) {
    switch (message.get()) {
      case 'B' ->
          begin(
              LogPoint.ofLsn(message.getLong()),
              message.getLong(),
              Integer.toUnsignedLong(message.getInt()));
      case 'C' -> {
        isInTransaction = false;
        // After its flags and its own LSN comes where it ends.
        point = message.getLong(message.position() + 1 + Long.BYTES);
        queued.add(new Commit(LogPoint.ofLsn(point)));
      }
      case 'R' -> describe(message);
      case 'I' -> queued.add(new Change(Operation.INSERT, message));
      case 'U' -> queued.add(new Change(Operation.UPDATE, message));
      case 'D' -> queued.add(new Change(Operation.DELETE, message));
      case 'T' -> {
        int count = message.getInt();
        message.get();
        for (int i = 0; i < count; i++) {
          queued.add(new Truncate(Integer.toUnsignedString(message.getInt())));
        }
      }
      default -> {
        // A type's name, or a transaction's origin.
      }
    }
  }

  private void begin(LogPoint at, long micros, long id) {
    if (unsettled.size() >= MOST_UNSETTLED) {
      isSettled();
    }
    unsettled.add(id);
    isInTransaction = true;
    queued.add(
        new Begin(
            at,
            id,
            POSTGRES_EPOCH.plus(micros, ChronoUnit.MICROS),
            () -> Map.of("txId", id, "lsn", at.offset())));
  }

  private void describe(ByteBuffer message) {
    int oid = message.getInt();
    text(message);
    text(message);
    boolean hasWholeRows = message.get() == 'f';
    List<Relation.Attribute> attributes = new ArrayList<>();
    for (int left = message.getShort(); left > 0; left--) {
      boolean isKey = message.get() == 1;
      attributes.add(
          new Relation.Attribute(
              text(message),
              TypeCatalog.declared(Integer.toUnsignedLong(message.getInt()), message.getInt()),
              isKey));
    }
    relations.put(oid, new Relation(Integer.toUnsignedString(oid), hasWholeRows, attributes));
  }

  private static String text(ByteBuffer message) {
    int start = message.position();
    int length = 0;
    while (message.get() != 0) {
      length++;
    }
    return new String(message.array(), message.arrayOffset() + start, length, UTF_8);
  }

  private final class Change implements Row {
    private final Operation operation;
    private final ByteBuffer message;
    private final Relation relation;

    // Where each value of the two rows begins, with its kind.
    private final int @Nullable [] before;
    private final int @Nullable [] after;

    Change(Operation operation, ByteBuffer message) {
      this.operation = operation;
      this.message = message;
      this.relation = requireNonNull(relations.get(message.getInt()));
      this.before = message.get(message.position()) == 'N' ? null : tuple(message);
      this.after = operation == Operation.DELETE ? null : tuple(message);
    }

    @Override
    public Operation operation() {
      return operation;
    }

    @Override
    public Shape shape() {
      return relation;
    }

    @Override
    public boolean hasBefore() {
      return before != null;
    }

    @Override
    public void read(boolean isBefore, Located columns, Cells to) {
      int[] values = requireNonNull(isBefore ? before : after);
      for (int index : columns.indexes()) {
        byte kind = index < 0 ? (byte) 'n' : message.get(values[index]);
        if (kind == 't') {
          int start = message.arrayOffset() + values[index] + 1 + Integer.BYTES;
          to.add(message.array(), start, start + message.getInt(values[index] + 1));
        } else if (kind == 'u') {
          to.addUnchanged();
        } else {
          to.addNull();
        }
      }
    }

    private static int[] tuple(ByteBuffer message) {
      message.get();
      int[] values = new int[message.getShort()];
      for (int i = 0; i < values.length; i++) {
        values[i] = message.position();
        if (message.get() == 't') {
          int length = message.getInt();
          message.position(message.position() + length);
        }
      }
      return values;
    }
  }
}
