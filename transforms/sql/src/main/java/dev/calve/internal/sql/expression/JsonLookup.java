package dev.calve.internal.sql.expression;

import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.column.Column;
import dev.calve.internal.column.ListColumn;
import dev.calve.internal.column.LongColumn;
import dev.calve.internal.column.StructColumn;
import java.io.IOException;
import java.util.BitSet;
import java.util.Locale;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Reads what a path leads to, in a text of JSON or in a variant. */
public record JsonLookup(Kind kind, Expression operand, JsonPath path) implements Expression.Unary {
  public enum Kind {
    IS_JSON,
    JSON_EXISTS,
    JSON_VALUE,
    JSON_QUERY,
    JSON_VALUE_ARRAY,
    JSON_QUERY_ARRAY
  }

  @Override
  public Type type() {
    return switch (kind) {
      case IS_JSON, JSON_EXISTS -> Types.BooleanType.get();
      case JSON_VALUE, JSON_QUERY -> Types.StringType.get();
      case JSON_VALUE_ARRAY, JSON_QUERY_ARRAY -> TextLists.TYPE;
    };
  }

  @Override
  public Column evaluate(Frame frame, BitSet rows) {
    Column documents = operand.evaluate(frame, rows);
    Column result = Column.of(type());
    Frame.Step step =
        row -> {
          try {
            add(
                documents instanceof BytesColumn texts
                    ? TextPart.find(texts, row, path)
                    : VariantPart.find((StructColumn) documents, row, path),
                result);
          } catch (IOException e) {
            if (kind != Kind.IS_JSON) {
              throw new RowFailure(
                  "a text is not JSON, or is past its limits. Guard it with IS JSON, in a CASE or"
                      + " in the WHERE clause");
            }
            ((LongColumn) result).add(0);
          }
        };
    return frame.fill(result, rows, step, documents);
  }

  @Override
  public String name() {
    return kind.name().toLowerCase(Locale.ROOT) + ":" + path.text();
  }

  private void add(@Nullable JsonPart found, Column result) {
    if (result instanceof LongColumn truths) {
      truths.add(found == null ? 0 : 1);
    } else if (found != null && result instanceof BytesColumn texts) {
      texts.add(text(found));
    } else if (found != null && found.isArray()) {
      TextLists.add((ListColumn) result, to -> found.forEachElement(each -> to.accept(text(each))));
    } else {
      result.addNull();
    }
  }

  private byte @Nullable [] text(JsonPart part) {
    return kind == Kind.JSON_VALUE || kind == Kind.JSON_VALUE_ARRAY ? part.scalar() : part.json();
  }
}
