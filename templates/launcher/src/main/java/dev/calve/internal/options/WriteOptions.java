package dev.calve.internal.options;

import dev.calve.DeleteMode;
import dev.calve.OnDataLoss;
import org.apache.beam.sdk.options.Default;
import org.apache.beam.sdk.options.Description;
import org.jspecify.annotations.Nullable;

/** How records become rows: what the templates share with {@code replay}. */
public interface WriteOptions
    extends RejectsOptions, FormatOptions, LayoutOptions, FileSizeOptions {
  @Description(
      "The name under which the table keeps this job's positions. By default the --table text.")
  @Nullable String getPipelineId();

  void setPipelineId(@Nullable String value);

  @Description(
      "Flags for single routed tables, as JSON such as"
          + " {\"db.orders\":{\"partitionBy\":\"day(ts)\"}}.")
  @Nullable String getTables();

  void setTables(@Nullable String value);

  @Description("What to do when a routed table was dropped or rolled back, or lost replayed rows.")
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
}
