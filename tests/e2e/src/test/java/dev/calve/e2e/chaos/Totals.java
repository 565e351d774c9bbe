package dev.calve.e2e.chaos;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Random;
import org.apache.iceberg.data.Record;

/** Sums by group. */
final class Totals extends KafkaWorkload {
  private static final String TABLE = "db.totals";

  private final Map<Long, LongSummaryStatistics> groups = new HashMap<>();

  Totals(Rig rig) throws Exception {
    super(rig, "payments");
  }

  @Override
  List<String> flags() {
    return List.of(
        "--table=" + TABLE,
        "--inputTypes=id:long,shop:long",
        "--sql=SELECT shop, COUNT(*) AS n, SUM(id) AS total, MAX(id) AS newest FROM events"
            + " GROUP BY shop");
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
  Message next(long number, Random random) {
    long shop = random.nextInt(50);
    groups.computeIfAbsent(shop, any -> new LongSummaryStatistics()).accept(number);
    return new Message(number, "{\"id\":%d,\"shop\":%d}".formatted(number, shop));
  }

  @Override
  public List<Comparison> compare() {
    List<List<Long>> expected = new ArrayList<>();
    groups.forEach(
        (shop, ids) -> expected.add(List.of(shop, ids.getCount(), ids.getSum(), ids.getMax())));
    return List.of(
        comparison(TABLE, expected, row -> fields(row, "shop", "n", "total", "newest")),
        comparison(TABLE + "_rejects", List.of(), Record::toString));
  }

  @Override
  public Map<String, Long> counts() {
    return Map.of("records", sent());
  }
}
