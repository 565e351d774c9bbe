package dev.calve.e2e.chaos;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.iceberg.data.Record;

/** Writes and deletes by key, with columns that change their type. */
final class Upserts extends KafkaWorkload {
  private static final String TABLE = "db.changes";
  private static final int BUSY_KEYS = 500;

  private final ChangingColumns columns = new ChangingColumns(rig.seed);
  private final Map<Long, Long> versions = new HashMap<>();

  Upserts(Rig rig) throws Exception {
    super(rig, "changes");
  }

  @Override
  List<String> flags() {
    return List.of(
        "--table=" + TABLE,
        "--columnTypes=id:long,part:long,version:long",
        "--partitionBy=part",
        "--primaryKey=id",
        "--formatVersion=" + (rig.hasOddSeed() ? 3 : 2));
  }

  @Override
  public String anchor() {
    return TABLE;
  }

  @Override
  public List<String> tables() {
    return List.of(TABLE);
  }

  @Override
  public synchronized void evolve() {
    columns.stepAt(sent());
  }

  /** Half the changes are to keys that seldom change again, which would hide a wrong row. */
  @Override
  Message next(long number, Random random) {
    long key = random.nextLong(BUSY_KEYS + (random.nextBoolean() ? 0 : number));
    if (random.nextInt(6) == 0) {
      versions.remove(key);
      return new Message(key, null);
    }
    versions.put(key, number);
    return new Message(
        key,
        "{\"id\":%d,\"part\":%d,\"version\":%d%s}"
            .formatted(key, random.nextInt(2), number, columns.json(number)));
  }

  @Override
  public List<Comparison> compare() {
    return List.of(
        comparison(
            TABLE,
            versions.entrySet().stream()
                .map(row -> List.of(row.getKey(), row.getValue(), columns.expected(row.getValue())))
                .toList(),
            row ->
                List.of(row.getField("id"), row.getField("version"), ChangingColumns.found(row))),
        comparison(TABLE + "_rejects", List.of(), Record::toString));
  }

  @Override
  public Map<String, Long> counts() {
    return Map.of(
        "records", sent(), "retypes", ChangingColumns.retypes(rig.warehouse.table(TABLE)));
  }
}
