package dev.calve.e2e.chaos;

import dev.calve.internal.column.PlainJson;
import dev.calve.internal.faults.OtherEngine;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Orders for a list of tables: as they are, with columns that change their type; their items, with
 * a lookup in a table that grows; and totals. The items' query alone rejects a quantity of zero.
 */
final class TableList extends KafkaWorkload {
  private static final String RAW = "db.raw";
  private static final String ITEMS = "db.items";
  private static final String SOLD = "db.sold";
  private static final String USERS = "db.users";
  private static final String REJECTS = "db.calve_rejects";
  private static final String FROM = " FROM events e CROSS JOIN UNNEST(e.items) AS i";
  private static final String TYPES = "id:long,who:long,items:list<struct<sku:long,qty:long>>";

  private final ChangingColumns columns = new ChangingColumns(rig.seed);
  private final List<List<Object>> items = new ArrayList<>();
  private final Map<Long, Long> sold = new HashMap<>();
  private final List<List<String>> rejects = new ArrayList<>();

  /** Orders name the users up to this one, and user 0, who is not in the table. */
  private long newestUser = 1;

  TableList(Rig rig) throws Exception {
    super(rig, "orders");
    ((SupportsNamespaces) rig.warehouse.catalog()).createNamespace(Namespace.of("db"));
    Schema schema = new Schema(NestedField.optional(1, "id", Types.LongType.get()));
    Table users = rig.warehouse.catalog().createTable(TableIdentifier.parse(USERS), schema);
    OtherEngine.append(users, 1);
    OtherEngine.append(users, 2);
  }

  @Override
  List<String> flags() {
    String items =
        "SELECT e.id, i.sku, 60 / i.qty AS share, u.id AS buyer"
            + FROM
            + " LEFT JOIN db.users u ON u.id = e.who WHERE i.sku > 0";
    String sold = "SELECT i.sku, SUM(i.qty) AS qty" + FROM + " GROUP BY i.sku";
    return List.of(
        "--table=" + String.join(",", RAW, ITEMS, SOLD),
        "--tables="
            + PlainJson.write(
                Map.of(
                    RAW, Map.of("columnTypes", TYPES),
                    ITEMS, Map.of("sql", items, "inputTypes", TYPES),
                    SOLD, Map.of("sql", sold, "inputTypes", TYPES))));
  }

  @Override
  public String anchor() {
    return REJECTS;
  }

  @Override
  public List<String> tables() {
    return List.of(RAW, ITEMS, SOLD, REJECTS);
  }

  /** A lookup may miss the newest snapshot, so a user is added one step ahead of any order. */
  @Override
  public synchronized void evolve() {
    columns.stepAt(sent());
    newestUser++;
    OtherEngine.append(rig.warehouse.table(USERS), newestUser + 1);
  }

  @Override
  Message next(long number, Random random) {
    long who = random.nextLong(newestUser + 1);
    List<String> json = new ArrayList<>();
    List<List<Object>> rows = new ArrayList<>();
    boolean isRejected = false;
    for (int left = random.nextInt(4); left > 0; left--) {
      long sku = random.nextInt(20);
      long qty = random.nextInt(100) == 0 ? 0 : 1 + random.nextInt(6);
      json.add("{\"sku\":%d,\"qty\":%d}".formatted(sku, qty));
      sold.merge(sku, qty, Long::sum);
      if (sku > 0 && qty == 0) {
        isRejected = true;
      } else if (sku > 0) {
        rows.add(Arrays.asList(number, sku, 60 / qty, who == 0 ? null : who));
      }
    }
    String order =
        "{\"id\":%d,\"who\":%d,\"items\":%s%s}".formatted(number, who, json, columns.json(number));
    if (isRejected) {
      rejects.add(List.of(ITEMS, order));
    } else {
      items.addAll(rows);
    }
    return new Message(number, order);
  }

  @Override
  public List<Comparison> compare() {
    return List.of(
        comparison(
            RAW,
            LongStream.range(0, sent()).mapToObj(id -> List.of(id, columns.expected(id))).toList(),
            row -> List.of(row.getField("id"), ChangingColumns.found(row))),
        comparison(ITEMS, items, row -> fields(row, "id", "sku", "share", "buyer")),
        comparison(
            SOLD, sold.entrySet(), row -> Map.entry(row.getField("sku"), row.getField("qty"))),
        comparison(REJECTS, rejects, row -> List.of(row.getField("target"), payload(row))));
  }

  @Override
  public Map<String, Long> counts() {
    return Map.of(
        "records",
        sent(),
        "rejects",
        (long) rejects.size(),
        "unnested rows",
        (long) items.size(),
        "retypes",
        ChangingColumns.retypes(rig.warehouse.table(RAW)));
  }
}
