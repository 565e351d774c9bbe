package dev.calve.internal.launcher.options;

import dev.calve.option.DeleteMode;
import dev.calve.option.OnDataLoss;
import org.apache.beam.sdk.options.Default;
import org.apache.beam.sdk.options.Description;
import org.jspecify.annotations.Nullable;

/** How records become rows: what the templates share with {@code replay}. */
public interface WriteOptions
    extends RejectsOptions, FormatOptions, LayoutOptions, FileSizeOptions {
  @Description(
      "The name under which the table keeps this job's positions. By default the --table text, or"
          + " for a list NAMESPACE.*.")
  @Nullable String getPipelineId();

  void setPipelineId(@Nullable String value);

  @Description(
      "Flags for single tables of a pattern or a list, as JSON such as"
          + " {\"db.orders\":{\"partitionBy\":\"day(ts)\"}}.")
  @Nullable String getTables();

  void setTables(@Nullable String value);

  @Description(
      "What to do when a routed or listed table was dropped or rolled back, or lost replayed rows.")
  @Default.Enum("FAIL")
  OnDataLoss getOnTableLoss();

  void setOnTableLoss(OnDataLoss value);

  @Description("Entries to add to each snapshot's summary, as a JSON object.")
  @Nullable String getSnapshotProperties();

  void setSnapshotProperties(@Nullable String value);

  @Description("How an upsert or a delete takes the old row out.")
  @Default.Enum("MERGE_ON_READ")
  DeleteMode getDeleteMode();

  void setDeleteMode(DeleteMode value);

  @Description(
      "The timestamp or date column that says when a row happened, which under --sql is one of"
          + " events. The table then has calve.complete-until.")
  @Nullable String getEventTime();

  void setEventTime(@Nullable String value);

  @Description("Drop a row if the table has one with the same values in these columns.")
  @CommaSeparated
  @Nullable String getDedupeBy();

  void setDedupeBy(@Nullable String value);

  @Description(
      "Drop it only if the two are at most this far apart in --eventTime, such as 1h. By default"
          + " always.")
  @Nullable String getDedupeWithin();

  void setDedupeWithin(@Nullable String value);

  @Description(
      "Your own functions for --sql, as JSON such as {\"mask\":\"com.acme.Mask\"}. Each class has a"
          + " public static eval.")
  @Nullable String getFunctions();

  void setFunctions(@Nullable String value);

  @Description(
      "The jars of --functions, as local paths or s3:// or gs:// URLs. They are read at each"
          + " start.")
  @Nullable String getFunctionJars();

  void setFunctionJars(@Nullable String value);
}
