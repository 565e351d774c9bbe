package dev.calve.e2e.chaos;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Events for one table, of which some are broken. An odd seed routes them there. */
final class Appends extends KafkaWorkload {
  private static final String TABLE = "db.events";

  private final List<Long> ids = new ArrayList<>();
  private final List<String> broken = new ArrayList<>();
  private final boolean isRouted;
  private final String rejects;

  Appends(Rig rig) throws Exception {
    super(rig, "events");
    isRouted = rig.hasOddSeed();
    rejects = isRouted ? "db.calve_rejects" : TABLE + "_rejects";
  }

  @Override
  List<String> flags() {
    return List.of(
        "--table=" + (isRouted ? "db.{topic}" : TABLE),
        "--columnTypes=id:long,part:long",
        "--partitionBy=part");
  }

  @Override
  public String anchor() {
    return isRouted ? rejects : TABLE;
  }

  @Override
  public List<String> tables() {
    return List.of(TABLE, rejects);
  }

  @Override
  Message next(long number, Random random) {
    String event = "{\"id\":" + number + ",\"part\":" + random.nextInt(2);
    if (random.nextInt(100) == 0) {
      broken.add(event);
      return new Message(number, event);
    }
    ids.add(number);
    return new Message(number, event + "}");
  }

  @Override
  public List<Comparison> compare() {
    return List.of(
        comparison(TABLE, ids, row -> row.getField("id")),
        comparison(rejects, broken, KafkaWorkload::payload));
  }

  @Override
  public Map<String, Long> counts() {
    return Map.of("records", sent(), "rejects", (long) broken.size());
  }
}
