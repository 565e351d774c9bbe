package dev.calve.internal.source.cdc.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.calve.internal.config.RefusedException;
import dev.calve.internal.ledger.LogPoint;
import dev.calve.internal.source.cdc.database.Database;
import dev.calve.internal.source.cdc.database.Log;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.util.UUIDUtil;
import org.jspecify.annotations.Nullable;

/**
 * Makes transactions of the binlog's events. An XA transaction is logged when it is prepared, and
 * counts only where it commits, so its events are read again then.
 */
final class BinlogReader implements Log {
  /** Prepared transactions stay in memory up to this size, which saves a connection for each. */
  private static final long MOST_KEPT_BYTES = 8L << 20;

  /** In a GTID's event, after its flags, its id and its logical clock. */
  private static final int COMMIT_TIME_AT = 42;

  private static final int COMMIT_TIME_BYTES = 7;
  private static final Pattern XA = Pattern.compile("(?s)XA (START|END|COMMIT|ROLLBACK) (.*)");

  private final Function<LogPoint, BinlogEvents> streams;
  private final LogPoint from;
  private final RowEvents rows;
  private final Runnable awaitCommits;
  private final Queue<Event> queued = new ArrayDeque<>();
  private final Map<String, LogPoint> prepared = new TreeMap<>();
  private final Map<String, List<BinlogEvent>> kept = new HashMap<>();
  private BinlogEvents binlog;
  private long keptBytes;
  private @Nullable GtidSet gtids;

  /** Where the last transaction ended. */
  private LogPoint at;

  private State state = State.BETWEEN;

  /** Whether the transaction was read from another server. */
  private boolean isRepeated;

  /** The XA transaction that is being prepared. */
  private String xid = "";

  /** The events of an XA transaction that has committed, and where that commit ends. */
  private Map.@Nullable Entry<BinlogEvents, LogPoint> replay;

  private enum State {
    BETWEEN,
    /** The file is read from its beginning, for the GTID's event that ends at the first point. */
    SEEKING,
    /** Its first statement tells whether it has more. */
    BEGUN,
    OPEN,
    PREPARING
  }

  BinlogReader(
      Function<LogPoint, BinlogEvents> streams,
      LogPoint from,
      RowEvents rows,
      Runnable awaitCommits) {
    this.streams = streams;
    this.rows = rows;
    this.awaitCommits = awaitCommits;
    this.from = from;
    this.at = from;
    this.gtids = from.gtids() == null ? null : GtidSet.parse(from.gtids()).orElse(null);
    this.prepared.putAll(requireNonNullElse(from.prepared(), Map.of()));
    this.binlog = streams.apply(from);
  }

  @Override
  public @Nullable Event next() {
    while (queued.isEmpty()) {
      BinlogEvent event = replay != null ? replay.getKey().next() : binlog.next();
      if (event == null) {
        return null;
      } else if (replay != null) {
        replay(event, replay);
      } else {
        take(event);
      }
    }
    return queued.remove();
  }

  @Override
  public boolean isSettled() {
    awaitCommits.run();
    return true;
  }

  @Override
  public void close() {
    if (replay != null) {
      replay.getKey().close();
    }
    binlog.close();
  }

  private void take(BinlogEvent event) {
    int type = event.type();
    if (state == State.SEEKING) {
      seek(event);
    } else if (isGtid(event)) {
      begin(event);
    } else if (state == State.BETWEEN && type == BinlogEvent.QUERY && !from.isBefore(at)) {
      // Release 0.1.0 stored a transaction's place as that of its first statement, after its GTID.
      binlog.close();
      binlog = streams.apply(LogPoint.inFile(at.file(), BinlogStream.FIRST_OFFSET));
      state = State.SEEKING;
    } else if (state == State.PREPARING) {
      prepare(event);
    } else if (type == BinlogEvent.INCIDENT) {
      if (state == State.BETWEEN) {
        queued.add(new Begin(at, 0, Instant.ofEpochSecond(event.seconds()), Map::of));
      }
      queued.add(new Statement(any -> true));
      commit(event.end());
    } else if (state == State.BETWEEN) {
      at = event.end();
      queued.add(new Idle(point()));
    } else if (type == BinlogEvent.XID) {
      commit(event.end());
    } else if (type == BinlogEvent.QUERY) {
      query(event);
    } else {
      change(event);
    }
  }

  private static boolean isGtid(BinlogEvent event) {
    return event.type() == BinlogEvent.GTID
        || event.type() == BinlogEvent.ANONYMOUS_GTID
        || event.type() == BinlogEvent.TAGGED_GTID;
  }

  private void seek(BinlogEvent event) {
    if (event.end().isBefore(at)) {
      return;
    }
    if (!isGtid(event)) {
      throw new RefusedException(
          "Cannot read the binlog from %s: no transaction begins there. %s"
              .formatted(at, Database.START_AFRESH));
    }
    begin(event);
    isRepeated = false;
  }

  private void begin(BinlogEvent event) {
    ByteBuffer body = event.read();
    Map<String, Object> position = new HashMap<>(Map.of("file", at.file(), "pos", at.offset()));
    isRepeated = false;
    if (event.type() == BinlogEvent.GTID) {
      body.get();
      String server = UUIDUtil.convert(BinlogEvent.bytes(body, 2 * Long.BYTES)).toString();
      long number = body.getLong();
      position.put("gtid", server + ":" + number);
      isRepeated = gtids != null && !gtids.add(server, number);
    } else {
      // No other server could be told where this transaction stands.
      gtids = null;
    }
    Instant time =
        event.type() == BinlogEvent.TAGGED_GTID || body.limit() < COMMIT_TIME_AT + COMMIT_TIME_BYTES
            ? Instant.ofEpochSecond(event.seconds())
            // Its highest bit is a flag.
            : Instant.EPOCH.plus(
                BinlogEvent.unsigned(body.position(COMMIT_TIME_AT), COMMIT_TIME_BYTES)
                    & ((1L << 55) - 1),
                ChronoUnit.MICROS);
    rows.forgetTables();
    state = State.BEGUN;
    queued.add(new Begin(at, 0, time, () -> position));
  }

  private void query(BinlogEvent event) {
    LoggedStatement statement = LoggedStatement.of(event);
    Matcher xa = XA.matcher(statement.text());
    if (xa.matches() && xa.group(1).equals("START")) {
      state = State.PREPARING;
      xid = xa.group(2);
      prepared.put(xid, LogPoint.inFile(at.file(), at.offset()));
      kept.put(xid, new ArrayList<>());
    } else if (xa.matches()) {
      decide(xa.group(2), xa.group(1).equals("COMMIT"), event.end());
    } else if (statement.text().equals("BEGIN")
        || (state == State.BEGUN && statement.text().endsWith("START TRANSACTION"))) {
      state = State.OPEN;
    } else {
      change(event);
      if (state == State.BEGUN
          || statement.text().equals("COMMIT")
          || statement.text().equals("ROLLBACK")) {
        commit(event.end());
      }
    }
  }

  private void change(BinlogEvent event) {
    if (!isRepeated) {
      rows.read(event, queued::add);
    }
  }

  private void prepare(BinlogEvent event) {
    List<BinlogEvent> events = kept.get(xid);
    if (events != null) {
      events.add(event);
      keptBytes += event.body().limit();
      if (keptBytes > MOST_KEPT_BYTES) {
        forget(xid);
      }
    }
    if (event.type() == BinlogEvent.XA_PREPARE && event.body().get(0) != 0) {
      // It commits in one phase.
      decide(xid, true, event.end());
    } else if (event.type() == BinlogEvent.XA_PREPARE) {
      commit(event.end());
    }
  }

  private void decide(String id, boolean commits, LogPoint end) {
    LogPoint start = prepared.remove(id);
    List<BinlogEvent> events = forget(id);
    if (commits && !isRepeated && start != null) {
      Iterator<BinlogEvent> each = events.iterator();
      replay = Map.entry(events.isEmpty() ? streams.apply(start) : each::next, end);
      return;
    } else if (commits && !isRepeated) {
      // It was prepared before the first point that was read.
      queued.add(new Statement(any -> true));
    }
    commit(end);
  }

  private List<BinlogEvent> forget(String id) {
    List<BinlogEvent> events = requireNonNullElse(kept.remove(id), List.of());
    keptBytes -= events.stream().mapToLong(event -> event.body().limit()).sum();
    return events;
  }

  private void replay(BinlogEvent event, Map.Entry<BinlogEvents, LogPoint> committed) {
    if (event.type() == BinlogEvent.XA_PREPARE) {
      replay = null;
      committed.getKey().close();
      commit(committed.getValue());
    } else {
      change(event);
    }
  }

  private void commit(LogPoint end) {
    at = end;
    state = State.BETWEEN;
    queued.add(new Commit(point()));
  }

  private LogPoint point() {
    return new LogPoint(
        at.file(),
        at.offset(),
        gtids == null ? null : gtids.toString(),
        prepared.isEmpty() ? null : Map.copyOf(prepared));
  }
}
