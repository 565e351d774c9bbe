package dev.calve.internal.debezium;
import java.math.BigInteger;
import java.util.Base64;

import static java.util.stream.Collectors.joining;

import dev.calve.Format;
import dev.calve.internal.format.FormatSettings;
import dev.calve.internal.format.SchemaSettings;
import dev.calve.internal.format.TextSettings;
import java.util.stream.Stream;

/** Debezium's events in JSON, with single quotes, laid out as Kafka Connect writes them. */
public final class Envelopes {
  public static final String UNCHANGED = "'__debezium_unavailable_value'";
  static final FormatSettings FORMAT = format(SchemaSettings.NONE);

  private final String table;
  private final String[] columns;

  /**
   * With no columns the events have no schema. Each is {@code name:type}, or {@code name:{...}}.
   */
  public Envelopes(String table, String... columns) {
    this.table = table;
    this.columns = columns;
  }

  static FormatSettings format(SchemaSettings schemas) {
    return new FormatSettings(Format.DEBEZIUM, schemas, TextSettings.AUTO);
  }

  public static String logical(String type, String name) {
    return "{'type':'" + type + "','name':'" + name + "'}";
  }

    public static String decimal(Integer precision, int scale) {
    return "{'type':'bytes','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'%d'%s}}"
        .formatted(scale, precision == null ? "" : ",'connect.decimal.precision':'" + precision + "'");
  }

  public static String unscaled(String digits) {
    return "'" + Base64.getEncoder().encodeToString(new BigInteger(digits).toByteArray()) + "'";
  }

  static String struct(String... fields) {
    return Stream.of(fields)
        .map(field -> field.split(":", 2))
        .map(
            field ->
                "{'field':'%s','optional':true,%s"
                    .formatted(
                        field[0],
                        field[1].startsWith("{")
                            ? field[1].substring(1)
                            : "'type':'" + field[1] + "'}"))
        .collect(joining(",", "{'type':'struct','fields':[", "]}"));
  }

  /** The key of a table whose first column is its key. */
  public String key(Object value) {
    return columns.length == 0
        ? "{'id':" + value + "}"
        : "{'schema':%s,'payload':{'%s':%s}}"
            .formatted(struct(columns[0]), columns[0].split(":")[0], value);
  }

  public String insert(String after) {
    return event("c", null, after);
  }

  public String update(String before, String after) {
    return event("u", before, after);
  }

  public String delete(String before) {
    return event("d", before, null);
  }

  public String truncate() {
    return event("t", null, null);
  }

  String event(String op, String before, String after) {
    String payload =
        ("{'before':%s,'after':%s,'source':{'db':'shop','schema':'public','table':'%s','ts_ms':1000},"
             + "'op':'%s','ts_ms':2000}")
            .formatted(before, after, table, op);
    return columns.length == 0
        ? payload
        : "{'schema':%s,'payload':%s}"
            .formatted(
                struct(
                    "before:" + struct(columns),
                    "after:" + struct(columns),
                    "source:" + struct("db:string", "schema:string", "table:string", "ts_ms:int64"),
                    "op:string",
                    "ts_ms:int64"),
                payload);
  }
}
