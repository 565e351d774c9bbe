package dev.calve.internal.launcher.options;

import com.fasterxml.jackson.annotation.JsonIgnore;
import org.apache.beam.sdk.options.Default;
import org.apache.beam.sdk.options.Description;
import org.apache.beam.sdk.options.Validation;
import org.jspecify.annotations.Nullable;

/** The flags of {@code cdc-to-iceberg}. */
public interface CdcOptions extends SinkOptions {
  @Description(
      "The database, as postgresql://USER:PASSWORD@HOST:PORT/DATABASE or the same with mysql.")
  @Validation.Required
  @JsonIgnore
  String getSourceUrl();

  void setSourceUrl(String value);

  @Description(
      "The tables to mirror, as TABLE or SCHEMA.TABLE, separated by commas. A * stands for any"
          + " text, and a leading ! leaves tables out. New ones are found while running.")
  @Default.String("*")
  @CommaSeparated
  String getSourceTables();

  void setSourceTables(String value);

  @Description("PostgreSQL's replication slot, which is created. By default calve.")
  @Nullable String getSlotName();

  void setSlotName(@Nullable String value);

  @Description(
      "PostgreSQL's publication, which is created or extended. By default the slot's name.")
  @Nullable String getPublicationName();

  void setPublicationName(@Nullable String value);

  @Description(
      "Columns to leave out or to hash, and settings of the database's driver, as a JSON object"
          + " with Debezium's names.")
  @JsonIgnore
  @Nullable String getDebeziumProperties();

  void setDebeziumProperties(@Nullable String value);

  @Description("End once the tables have all that the database had at the start.")
  boolean getStopAtEnd();

  void setStopAtEnd(boolean value);
}
