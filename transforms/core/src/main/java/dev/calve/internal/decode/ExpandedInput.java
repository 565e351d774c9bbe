package dev.calve.internal.decode;

import dev.calve.internal.ledger.rejects.Reject;
import dev.calve.internal.schema.Draft;
import dev.calve.internal.schema.convert.BadRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Any number of rows for each of a run of records. Each row has an index of its own. */
abstract class ExpandedInput extends ForwardingInput {
  private final RecordRows rows;

  ExpandedInput(Input source, RecordRows rows) {
    super(source);
    this.rows = rows;
  }

  /**
   * Decodes the rows, and notes the bad records among those of its {@link RecordRows}. A record
   * takes effect whole or not at all, so if only some of its rows fit, the rest are decoded again
   * without it.
   */
  final void decodeWith(RecordDecoder tables, Consumer<DecodedRun> out) {
    List<DecodedRun> runs = new ArrayList<>();
    do {
      runs.clear();
      tables.decode(this, runs::add);
      runs.forEach(run -> rows.reject(run.badRecords()));
    } while (runs.stream()
        .flatMap(run -> run.badRecords().keySet().stream())
        .anyMatch(rows::hasSiblings));
    runs.forEach(run -> out.accept(new DecodedRun(run.target(), run.rows(), new TreeMap<>())));
  }

  @Override
  public int size() {
    return rows.indexes.length;
  }

  @Override
  public int[] all() {
    return IntStream.range(0, size()).filter(row -> !rows.isRejected(row)).toArray();
  }

  @Override
  public void requireOwnKey(int index, List<String> key) {
    source.requireOwnKey(rows.indexes[index], key);
  }

  @Override
  public void observe(int index, Draft draft) {}

  @Override
  public Reject reject(int index, String target, BadRecord why) {
    return source.reject(rows.indexes[index], target, why);
  }
}
