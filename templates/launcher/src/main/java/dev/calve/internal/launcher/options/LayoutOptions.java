package dev.calve.internal.launcher.options;

import dev.calve.option.ChangeMode;
import dev.calve.option.SchemaChanges;
import org.apache.beam.sdk.options.Description;
import org.apache.beam.sdk.options.PipelineOptions;
import org.jspecify.annotations.Nullable;

/** A table's schema, key, layout and query. Under {@code --tables}, each table can have its own. */
public interface LayoutOptions extends PipelineOptions {
  @Description("A file with an Iceberg schema in JSON. Columns that it lacks are inferred.")
  @Nullable String getSchema();

  void setSchema(@Nullable String value);

  @Description("Types for some columns, such as 'price:decimal(9,2),user.id:string'.")
  @CommaSeparated(pairs = true)
  @Nullable String getColumnTypes();

  void setColumnTypes(@Nullable String value);

  @Description(
      "What to do with a record that the table's schema has no room for. By default evolve.")
  @Nullable SchemaChanges getSchemaChanges();

  void setSchemaChanges(@Nullable SchemaChanges value);

  @Description("A new table's partitioning, such as 'hour(ts),bucket(16,id)'.")
  @CommaSeparated
  @Nullable String getPartitionBy();

  void setPartitionBy(@Nullable String value);

  @Description("A new table's sort order, such as 'country,ts desc nulls last'.")
  @CommaSeparated
  @Nullable String getSortBy();

  void setSortBy(@Nullable String value);

  @Description("Give a table that exists --partitionBy and --sortBy. Its files keep their own.")
  @Nullable Boolean getEvolveLayout();

  void setEvolveLayout(@Nullable Boolean value);

  @Description("Properties to set on the table, as a JSON object.")
  @Nullable String getTableProperties();

  void setTableProperties(@Nullable String value);

  @Description("A new table's Iceberg format version, 2 or 3. By default 2.")
  @Nullable Integer getFormatVersion();

  void setFormatVersion(@Nullable Integer value);

  @Description(
      "Upsert by these columns, such as 'id' or 'shop,id'. By default a change's own key, or the"
          + " table's identifier fields.")
  @CommaSeparated
  @Nullable String getPrimaryKey();

  void setPrimaryKey(@Nullable String value);

  @Description("A whole number or a time in each row. A lower one never replaces a higher one.")
  @Nullable String getVersionColumn();

  void setVersionColumn(@Nullable String value);

  @Description(
      "What to make of changes: mirror them, also keep deleted rows with _deleted set, or append"
          + " each. By default mirror.")
  @Nullable ChangeMode getChangeMode();

  void setChangeMode(@Nullable ChangeMode value);

  @Description(
      "A query over the input, which is the table events. Its rows are written, or with GROUP BY a"
          + " live row for each group.")
  @Nullable String getSql();

  void setSql(@Nullable String value);

  @Description(
      "Types for columns of events, in the form of --columnTypes. The others are inferred at the"
          + " first start.")
  @CommaSeparated(pairs = true)
  @Nullable String getInputTypes();

  void setInputTypes(@Nullable String value);

  @Description(
      "Remove the rows whose --eventTime is older than this, such as 30d, and rejects of that age."
          + " By default all stay.")
  @Nullable String getRetention();

  void setRetention(@Nullable String value);
}
