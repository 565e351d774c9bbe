package dev.calve.internal.sql.expression;

import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.column.ListColumn;
import dev.calve.internal.config.Limits;
import java.util.function.Consumer;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Builds lists of texts, within the limits of a record. */
final class TextLists {
  static final Type TYPE = Types.ListType.ofOptional(1, Types.StringType.get());

  private TextLists() {}

  /** Adds a list of the texts that {@code source} hands on, or throws and adds nothing. */
  static void add(ListColumn lists, Consumer<Consumer<byte @Nullable []>> source) {
    BytesColumn texts = (BytesColumn) lists.elements();
    int first = texts.size();
    try {
      source.accept(
          text -> {
            texts.add(text);
            if (texts.size() - first > Limits.VALUES
                || texts.end(texts.size() - 1) - texts.start(first) > Limits.RECORD_BYTES) {
              throw new RowFailure("a list would be larger than a record may be");
            }
          });
    } catch (RowFailure e) {
      texts.truncate(first);
      throw e;
    }
    lists.endList();
  }
}
