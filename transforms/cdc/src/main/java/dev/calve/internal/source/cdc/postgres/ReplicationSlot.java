package dev.calve.internal.source.cdc.postgres;

import dev.calve.internal.config.Problems;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.ledger.LogPoint;
import dev.calve.internal.source.cdc.database.Database;
import dev.calve.internal.source.cdc.database.Failures;
import dev.calve.internal.source.cdc.database.Sql;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A PostgreSQL replication slot. */
record ReplicationSlot(Sql sql, String name) {

  private record Status(
      boolean isUsable,
      boolean isActive,
      LogPoint confirmed,
      long keptBytes,
      boolean lacksFailover) {}

  void checkFirstStart(BooleanSupplier isClaimed, Problems problems) {
    if (status().isPresent()) {
      if (!isClaimed.getAsBoolean()) {
        problems.add(
            ("Cannot use the replication slot %s: it was not made for these tables, and its reader"
                    + " would lose changes. Choose another --slotName, or if nothing reads it, run"
                    + " SELECT pg_drop_replication_slot('%s').")
                .formatted(name, name));
      }
    } else if (!sql.one(
        "count the slots of",
        "SELECT count(*) < current_setting('max_replication_slots')::int FROM pg_replication_slots",
        row -> row.getBoolean(1))) {
      problems.add(
          "Cannot create the replication slot %s: there is no room for it. Raise max_replication_slots, and restart the server."
              .formatted(name));
    }
  }

  void checkResumable(LogPoint point, LogPoint head) {
    Status status = usable(point);
    if (head.isBefore(point)) {
      throw loss(point, "the server's log ends before that, at " + head);
    } else if (!status.isActive() && point.isBefore(status.confirmed())) {
      // While it is active, its reader may be another copy of this job, with a newer view of the
      // ledger.
      throw loss(
          point,
          "it has moved on to "
              + status.confirmed()
              + ", so it was made anew or read by another, or the tables were rolled back");
    }
  }

  /** The server would silently start a reader at the slot's own place, if that is later. */
  void checkFreeAt(LogPoint point, LogPoint head) {
    if (usable(point).isActive()) {
      throw Failures.transientFailure(
          "Cannot read the replication slot " + name + ": another connection is reading it.");
    }
    checkResumable(point, head);
  }

  /** Where it can be read from. {@code wanted} is only for the refusal. */
  LogPoint position(LogPoint wanted) {
    return usable(wanted).confirmed();
  }

  /** Keeps a usable slot, as an earlier start that depends on it may yet be committed. */
  LogPoint createIfLost() {
    if (status().filter(Status::isUsable).isEmpty()) {
      sql.query(
          "drop the slot " + name + " of",
          "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name ="
              + " ?",
          row -> true,
          name);
      sql.query(
          "create the slot " + name + ", which waits for all open transactions, in",
          "SELECT pg_create_logical_replication_slot(?, 'pgoutput') FROM set_config('lock_timeout',"
              + " '0', true)",
          row -> true,
          name);
    }
    return position(LogPoint.NONE);
  }

  void allowFailover(Sql replication) {
    if (status().filter(Status::lacksFailover).isPresent()) {
      replication.execute(
          "change the slot " + name + " of", "ALTER_REPLICATION_SLOT " + name + " (FAILOVER true)");
    }
  }

  /** Makes a temporary copy that only this connection can read, and returns its name. */
  String copyOn(Sql replication) {
    String copy = name + "_verify_%08x".formatted(ThreadLocalRandom.current().nextInt());
    if (status().isPresent()) {
      replication.execute(
          "copy the slot " + name + ", for which max_replication_slots must leave room, in",
          "SELECT pg_copy_logical_replication_slot('%s', '%s', true)".formatted(name, copy));
    }
    return copy;
  }

  /**
   * The server takes a moment to notice that a connection has gone, and there may be room for one
   * copy only.
   */
  void awaitGone(String copy) {
    for (int tries = 0;
        tries < 100 && new ReplicationSlot(sql, copy).status().isPresent();
        tries++) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
    }
  }

  Optional<Long> keptBytes() {
    return status().map(Status::keptBytes);
  }

  void advance(LogPoint point) {
    sql.query(
        "advance the slot " + name + " of",
        """
        SELECT pg_replication_slot_advance(slot_name, ?::pg_lsn) FROM pg_replication_slots
        WHERE slot_name = ? AND NOT active AND confirmed_flush_lsn < ?::pg_lsn
        """,
        row -> true,
        point.toString(),
        name,
        point.toString());
  }

  private Status usable(LogPoint point) {
    Status status =
        status()
            .orElseThrow(
                () -> loss(point, "it is gone, or this is a standby that did not synchronize it"));
    if (!status.isUsable()) {
      throw loss(point, "the server has dropped its log, most likely for max_slot_wal_keep_size");
    }
    return status;
  }

  private RefusedException loss(LogPoint point, String why) {
    return new RefusedException(
        "Cannot read the replication slot %s from %s: %s. The changes since then are lost to the tables. %s"
            .formatted(name, point, why, Database.START_AFRESH));
  }

  /** From PostgreSQL 17 on, a standby can keep a copy of a slot that allows failover. */
  private Optional<Status> status() {
    return sql.first(
        "look at the slots of",
        """
        SELECT wal_status IS DISTINCT FROM 'lost', active, confirmed_flush_lsn - '0/0',
          CASE WHEN NOT pg_is_in_recovery() THEN pg_current_wal_lsn() - restart_lsn END, to_jsonb(s) ->> 'failover' = 'false'
        FROM pg_replication_slots s WHERE slot_name = ?
        """,
        row ->
            new Status(
                row.getBoolean(1),
                row.getBoolean(2),
                LogPoint.ofLsn(row.getLong(3)),
                row.getLong(4),
                row.getBoolean(5)),
        name);
  }
}
