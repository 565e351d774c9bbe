package dev.calve.internal.decode;

import dev.calve.internal.format.Change;
import dev.calve.internal.format.RowChanges;
import dev.calve.internal.ledger.rejects.Reject;
import dev.calve.internal.schema.Draft;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.convert.StructSlot;
import dev.calve.internal.schema.convert.TypedColumns;
import dev.calve.internal.schema.query.Projection;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a query with UNNEST makes of a run of records. Each row has an index of its own.
 */
final class UnnestedInput extends ForwardingInput {
  private final QueryRows rows;
  private final TypedColumns output;
  private final BitSet kept;

  UnnestedInput(Input source, Projection query, QueryRows rows) {
    super(source);
    this.rows = rows;
    Projection.Result result = query.apply(rows.rows);
    rows.reject(result.failures());
    rows.rejectRowless("Cannot apply a tombstone under UNNEST: it has no rows.");
    output = new TypedColumns(query.output(), result.columns());
    kept = result.kept();
  }

  /**
   * Decodes the rows, and notes the bad records among the query's. A record takes effect whole or
   * not at all, so if only some of its rows fit, the rest are decoded again without it.
   */
  void decodeWith(RecordDecoder tables, Consumer<DecodedRun> out) {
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
    return kept.stream().filter(row -> !rows.isRejected(row)).toArray();
  }

  @Override
  public IntPredicate decoder(StructSlot row) {
    IntConsumer computed = output.filler(row);
    return index -> {
      computed.accept(index);
      row.endRow();
      return true;
    };
  }

  @Override
  public Shortcut shortcut(StructSlot row) {
    return output
        .copier(row, TypedColumns.NONE)
        .map(copier -> Shortcut.copying(copier, index -> index))
        .orElse(Shortcut.NONE);
  }

  @Override
  public @Nullable Change change(int index) {
    return hasWholeRows()
        ? RowChanges.of(
            rows.deletes.get(index), output.names(), slot -> output.filler(slot).accept(index))
        : null;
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
