package dev.calve.spark;

import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.to_json;

import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;

/**
 * Takes a warehouse's folder and queries, and prints each query's rows as a JSON array on a line.
 */
public final class RunQueries {
  private static final Map<String, String> MICROSECONDS =
      Map.of(
          "timestampFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX",
          "timestampNTZFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSSSS");

  private RunQueries() {}

  public static void main(String[] args) {
    try (SparkSession spark =
        SparkSession.builder()
            .master("local[1]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.ui.enabled", false)
            .config("spark.sql.session.timeZone", "UTC")
            .config("spark.sql.defaultCatalog", "calve")
            .config("spark.sql.catalog.calve", "org.apache.iceberg.spark.SparkCatalog")
            .config("spark.sql.catalog.calve.type", "jdbc")
            .config("spark.sql.catalog.calve.uri", "jdbc:sqlite:" + args[0] + "/catalog.db")
            .config("spark.sql.catalog.calve.warehouse", args[0])
            .config("spark.sql.catalog.calve.jdbc.init-catalog-tables", false)
            .getOrCreate()) {
      for (String query : List.of(args).subList(1, args.length)) {
        System.out.println(
            spark
                .sql(query)
                .select(to_json(struct("*"), MICROSECONDS))
                .as(Encoders.STRING())
                .collectAsList());
      }
    }
  }
}
