package dev.calve.internal.sql.totals;

import dev.calve.internal.batch.KeyBytes;
import dev.calve.internal.column.Column;
import dev.calve.internal.column.LongColumn;
import dev.calve.internal.column.StructColumn;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.ledger.rejects.Reason;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.convert.TypedColumns;
import dev.calve.internal.schema.query.Aggregation;
import dev.calve.internal.sql.expression.EventWindows;
import dev.calve.internal.sql.expression.Expression;
import dev.calve.internal.sql.expression.Frame;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.ByteBuffers;

/** Groups by their keys: a version, and then each value in {@link OrderedBytes} form. */
final class GroupTable implements Aggregation.Groups {
  private static final int KEY_VERSION = 1;
  private static final int GROUP_BYTES = 160;
  private static final int TOTAL_BYTES = 80;

  /** Merging a state takes room for a copy. */
  private static final int COPIES = 2;

  private final Grouping query;
  private final int signature;
  private final long maxValueBytes;
  private final Map<ByteBuffer, Group> groups = new LinkedHashMap<>();
  private final KeyBytes scratch = new KeyBytes();
  private long bytes;

  GroupTable(Grouping query, long maxValueBytes) {
    this.maxValueBytes = maxValueBytes;
    this.query = query;
    this.signature = query.signature().hashCode();
  }

  @Override
  public Map<Integer, BadRecord> add(StructColumn events, BitSet deletes, long closed) {
    Frame frame = new Frame(TypedColumns.of(query.from().type(), events), events.size());
    BitSet rows = frame.filter(query.conditions());
    rejectLate(frame, rows, closed);
    refuseDeletes(rows, deletes);
    // A record counts in all its windows or in none, so everything that can fail is computed first.
    List<Column> values =
        query.aggregates().stream()
            .map(each -> frame.compute("the value for " + each.kind(), each.value(), rows))
            .toList();
    List<List<Column>> windows = new ArrayList<>();
    for (int hop = 0; hop < query.hops(); hop++) {
      frame.hop(hop);
      windows.add(
          query.keys().stream()
              .map(key -> frame.compute("the GROUP BY clause", key, rows))
              .toList());
    }
    Type[] types = query.keys().stream().map(Expression::type).toArray(Type[]::new);
    for (List<Column> keys : windows) {
      for (int row = rows.nextSetBit(0); row >= 0; row = rows.nextSetBit(row + 1)) {
        add(groupOf(keys, types, row), values, row, deletes.get(row) ? -1 : 1);
      }
    }
    return frame.failures();
  }

  @Override
  public void merge(byte[] group, byte[] state) {
    find(group, group.length).merge(state, signature);
    bytes += (long) COPIES * state.length;
  }

  @Override
  public void forEach(BiConsumer<byte[], byte[]> each) {
    groups.forEach(
        (key, group) -> each.accept(ByteBuffers.toByteArray(key), group.state(signature)));
  }

  @Override
  public List<byte[]> keys() {
    return groups.keySet().stream().map(ByteBuffers::toByteArray).toList();
  }

  @Override
  public long bytes() {
    return bytes;
  }

  @Override
  public List<Column> finish(List<byte[]> keys) {
    GroupRows results = new GroupRows(query);
    for (byte[] key : keys) {
      // A key comes twice if another program has copied its row.
      Group group = groups.remove(ByteBuffer.wrap(key));
      if (group != null && group.records > 0) {
        checkSize(group);
        results.add(key, group, group.state(signature));
      }
    }
    return results.columns();
  }

  private void checkSize(Group group) {
    if (group.valueBytes() > maxValueBytes) {
      throw new RefusedException(
          String.format(
              Locale.ROOT,
              "Cannot keep more than %,d bytes of values for COUNT(DISTINCT), MIN and MAX in one"
                  + " group, which is a twentieth of the heap. Nothing is lost: start the job with"
                  + " a larger heap (-Xmx). Or group by more, or by a shorter window, on a new"
                  + " table.",
              maxValueBytes));
    }
  }

  private void add(Group group, List<Column> values, int row, int sign) {
    group.records += sign;
    for (int i = 0; i < group.totals.length; i++) {
      if (!values.get(i).isNull(row)) {
        bytes += group.totals[i].add(values.get(i), row, sign, scratch);
      }
    }
  }

  private Group groupOf(List<Column> keys, Type[] types, int row) {
    scratch.clear();
    scratch.addByte(KEY_VERSION);
    for (int i = 0; i < types.length; i++) {
      OrderedBytes.write(keys.get(i), row, types[i], scratch);
    }
    return find(scratch.array(), scratch.length());
  }

  private Group find(byte[] key, int length) {
    Group group = groups.get(ByteBuffer.wrap(key, 0, length));
    if (group == null) {
      group = new Group(query);
      groups.put(ByteBuffer.wrap(Arrays.copyOf(key, length)), group);
      bytes += GROUP_BYTES + length + (long) TOTAL_BYTES * group.totals.length;
    }
    return group;
  }

  /** A record is late once any of its windows has closed. */
  private void rejectLate(Frame frame, BitSet rows, long closed) {
    Expression eventTime = query.eventTime();
    if (eventTime == null) {
      return;
    }
    BadRecord noTime =
        new BadRecord(
            Reason.MISSING_VALUE,
            "Cannot find the window of a record that has no value for --eventTime.");
    BadRecord late =
        new BadRecord(
            Reason.LATE,
            "Cannot count a record whose window has closed. Raise --allowedLateness, or count it"
                + " all the same with 'calve replay'.");
    LongColumn times = (LongColumn) frame.compute("the event time", eventTime, rows);
    for (int row = rows.nextSetBit(0); row >= 0; row = rows.nextSetBit(row + 1)) {
      if (times.isNull(row)) {
        frame.fail(row, noTime);
        rows.clear(row);
      }
    }
    if (closed == Long.MIN_VALUE) {
      return;
    }
    frame.hop(query.hops() - 1);
    for (Expression window : query.eventTimeWindows()) {
      long open = EventWindows.firstOpen(window, closed);
      LongColumn keys = (LongColumn) frame.compute("the GROUP BY clause", window, rows);
      for (int row = rows.nextSetBit(0); row >= 0; row = rows.nextSetBit(row + 1)) {
        if (keys.get(row) < open) {
          frame.fail(row, late);
          rows.clear(row);
        }
      }
    }
  }

  /**
   * Fails the job. If the deletes were only rejected, the rows that a rewritten file keeps would
   * count twice.
   */
  private void refuseDeletes(BitSet rows, BitSet deletes) {
    if (deletes.intersects(rows) && query.aggregates().stream().anyMatch(Aggregate::isSketch)) {
      throw new RefusedException(
          "Cannot take a deleted row out of an APPROX_COUNT_DISTINCT. Use COUNT(DISTINCT ...), on a"
              + " new table.");
    } else if (!query.deletes()
        && deletes.intersects(rows)
        && query.aggregates().stream().anyMatch(Aggregate::isExtreme)) {
      throw new RefusedException(
          "Cannot take a deleted row out of a MIN or MAX: the source had no key when the totals"
              + " began, so only the extreme was kept. Give it identifier fields, and start on a"
              + " new table.");
    }
  }
}
