package dev.calve.internal.launcher.options;

import com.fasterxml.jackson.annotation.JsonIgnore;
import org.apache.beam.sdk.options.Default;
import org.apache.beam.sdk.options.Description;
import org.apache.beam.sdk.options.Validation;
import org.jspecify.annotations.Nullable;

/** Which table, in which catalog. */
public interface TableOptions extends ConfigOptions {
  @Description(
      "The table, as NAMESPACE.NAME. With {FIELD} or {topic} in NAME, records are routed to many."
          + " With commas, each record goes to each table of the list.")
  @Validation.Required
  String getTable();

  void setTable(String value);

  @Description(
      "Alone, a local folder that holds a SQLite catalog and its tables. With another catalog,"
          + " its warehouse.")
  @Nullable String getWarehouse();

  void setWarehouse(@Nullable String value);

  // JsonIgnore keeps an option out of the job graph, its display data and Flink's web page.
  @Description(
      "The catalog: http(s):// for REST, or for Nessie if it ends in /api/v2; jdbc:; thrift:// for"
          + " Hive.")
  @JsonIgnore
  @Nullable String getCatalogUri();

  void setCatalogUri(@Nullable String value);

  @Description("A branch to use in place of main. A job creates it if it is missing.")
  @Nullable String getBranch();

  void setBranch(@Nullable String value);

  @Description("The catalog's name.")
  @Default.String("calve")
  String getCatalogName();

  void setCatalogName(String value);

  @Description(
      "Iceberg's catalog properties, as a JSON object. Keys that start with hadoop. configure"
          + " Hadoop and Hive.")
  @JsonIgnore
  @Nullable String getCatalogProperties();

  void setCatalogProperties(@Nullable String value);
}
