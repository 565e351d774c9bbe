package dev.calve.internal.decode;

import dev.calve.internal.format.Change;
import dev.calve.internal.format.RowChanges;
import dev.calve.internal.schema.convert.StructSlot;
import dev.calve.internal.schema.convert.TypedColumns;
import dev.calve.internal.schema.query.Projection;
import java.util.BitSet;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** The rows that a query with UNNEST makes of a run of records. */
final class UnnestedInput extends ExpandedInput {
  private final QueryRows rows;
  private final TypedColumns output;
  private final BitSet kept;

  UnnestedInput(Input source, Projection query, QueryRows rows) {
    super(source, rows);
    this.rows = rows;
    Projection.Result result = query.apply(rows.rows);
    rows.reject(result.failures());
    rows.rejectRowless("Cannot apply a tombstone under UNNEST: it has no rows.");
    output = new TypedColumns(query.output(), result.columns());
    kept = result.kept();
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
}
