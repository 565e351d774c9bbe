package dev.calve.internal.launcher.options;

import com.fasterxml.jackson.annotation.JsonIgnore;
import org.apache.beam.sdk.options.Default;
import org.apache.beam.sdk.options.Description;
import org.apache.beam.sdk.options.Validation;
import org.jspecify.annotations.Nullable;

/** The flags of {@code iceberg-to-iceberg}. */
public interface IcebergOptions extends SinkOptions {
  @Description("The table to read, as NAMESPACE.NAME.")
  @Validation.Required
  String getSourceTable();

  void setSourceTable(String value);

  @Description(
      "As --warehouse, for a source in another catalog. With none of the source's catalog flags, it"
          + " is in the table's.")
  @Nullable String getSourceWarehouse();

  void setSourceWarehouse(@Nullable String value);

  @Description("As --catalogUri, for a source in another catalog.")
  @JsonIgnore
  @Nullable String getSourceCatalogUri();

  void setSourceCatalogUri(@Nullable String value);

  @Description("As --catalogName, for a source in another catalog.")
  @Nullable String getSourceCatalogName();

  void setSourceCatalogName(@Nullable String value);

  @Description("As --catalogProperties, for a source in another catalog.")
  @JsonIgnore
  @Nullable String getSourceCatalogProperties();

  void setSourceCatalogProperties(@Nullable String value);

  @Description("How often to look for new snapshots. By default 5s.")
  @Nullable String getPollInterval();

  void setPollInterval(@Nullable String value);

  @Description(
      "Where the first start begins: earliest, which copies the table's rows and then follows it;"
          + " or with changes alone from latest, a time such as 2025-03-01T10:00:00Z, or"
          + " snapshot:ID. Later starts go on from the table.")
  @Default.String("earliest")
  String getStartFrom();

  void setStartFrom(String value);

  @Description(
      "Keep the rows that another engine deletes from the source. Its updates, and Calve's own"
          + " deletes, still apply.")
  boolean getIgnoreDeletes();

  void setIgnoreDeletes(boolean value);

  @Description("End with the records that exist at the start.")
  boolean getStopAtEnd();

  void setStopAtEnd(boolean value);
}
