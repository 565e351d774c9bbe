package dev.calve.internal.decode;

import dev.calve.internal.batch.Span;
import dev.calve.internal.format.mirror.RowsHeader;
import dev.calve.internal.ledger.rejects.Reject;
import dev.calve.internal.schema.Draft;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.convert.StructSlot;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** A view of another input, in which each record keeps its index. */
abstract class ForwardingInput implements Input {
  final Input source;

  ForwardingInput(Input source) {
    this.source = source;
  }

  @Override
  public int size() {
    return source.size();
  }

  @Override
  public long bytes() {
    return source.bytes();
  }

  @Override
  public @Nullable Span span() {
    return source.span();
  }

  @Override
  public @Nullable String topic() {
    return source.topic();
  }

  @Override
  public IntPredicate decoder(StructSlot row) {
    return source.decoder(row);
  }

  @Override
  public @Nullable RowsHeader mirror() {
    return source.mirror();
  }

  @Override
  public boolean hasChanges() {
    return source.hasChanges();
  }

  @Override
  public boolean hasWholeRows() {
    return source.hasWholeRows();
  }

  @Override
  public boolean isReplayed() {
    return source.isReplayed();
  }

  @Override
  public void requireOwnKey(int index, List<String> key) {
    source.requireOwnKey(index, key);
  }

  @Override
  public void observe(int index, Draft draft) {
    source.observe(index, draft);
  }

  @Override
  public Reject reject(int index, String target, BadRecord why) {
    return source.reject(index, target, why);
  }

  @Override
  public int rejectOverhead() {
    return source.rejectOverhead();
  }
}
