package dev.calve.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.calve.internal.column.Column;
import dev.calve.internal.column.StructColumn;
import dev.calve.internal.column.Values;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.fixtures.Duck;
import dev.calve.internal.fixtures.Json;
import dev.calve.internal.fixtures.Slots;
import dev.calve.internal.format.json.JsonDecoder;
import dev.calve.internal.schema.convert.Conversion;
import dev.calve.internal.schema.convert.StructSlot;
import dev.calve.internal.schema.query.Projection;
import dev.calve.internal.schema.query.Query;
import dev.calve.internal.schema.query.QueryPlanner;
import dev.calve.option.DateOrder;
import dev.calve.option.EpochUnit;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.beam.sdk.util.SerializableUtils;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Plans and runs queries with no table behind them. */
final class Queries {
  private Queries() {}

  static Schema schema(String columns) {
    return Slots.rules("", columns, "", "").plan("events", draft -> {}).schema();
  }

  /** The plan after a round trip through serialization, as a worker gets it. */
  static Query plan(String sql, String columns, String eventTime) {
    return plan(sql, schema(columns), eventTime);
  }

  static Query plan(String sql, Schema events, String eventTime) {
    return SerializableUtils.clone(QueryPlanner.find().plan(sql, events, eventTime, false));
  }

  static StructColumn decode(Query query, List<String> records) {
    StructSlot row =
        StructSlot.forRows(query.input(), Conversion.forQuery(EpochUnit.AUTO, DateOrder.AUTO));
    JsonDecoder decoder = new JsonDecoder(row);
    for (String record : records) {
      byte[] bytes = Json.bytes(record);
      assertThat(decoder.decode(bytes, 0, bytes.length)).isTrue();
      row.endRow();
    }
    return row.rows();
  }

  /** Each row that is kept as {@link Duck#text} has it, and the message for each that fails. */
  static List<String> select(String sql, String columns, List<String> records) {
    return select((Projection) plan(sql, columns, null), records);
  }

  static List<String> select(Projection query, List<String> records) {
    Projection.Result result = query.apply(decode(query, records));
    return IntStream.range(0, records.size())
        .filter(row -> result.kept().get(row) || result.failures().containsKey(row))
        .mapToObj(
            row ->
                result.kept().get(row)
                    ? Duck.text(values(query, result.columns(), row))
                    : result.failures().get(row).message())
        .toList();
  }

  static List<Object> values(Query query, List<Column> columns, int row) {
    List<NestedField> fields = query.output().fields();
    return IntStream.range(0, fields.size())
        .filter(i -> !fields.get(i).name().startsWith("_calve"))
        .mapToObj(i -> Values.plain(columns.get(i), row, fields.get(i).type()))
        .toList();
  }

  static void assertBadOption(ThrowingCallable call, String... parts) {
    assertThatThrownBy(call).isInstanceOf(BadOptionException.class).hasMessageContainingAll(parts);
  }

  static void assertRefused(ThrowingCallable call, String part) {
    assertThatThrownBy(call).isInstanceOf(RefusedException.class).hasMessageContaining(part);
  }
}
