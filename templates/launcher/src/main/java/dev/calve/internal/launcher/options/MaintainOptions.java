package dev.calve.internal.launcher.options;

import org.apache.beam.sdk.options.Description;
import org.jspecify.annotations.Nullable;

/** The flags of {@code maintain}. */
public interface MaintainOptions extends RejectsOptions, MaintenanceOptions {
  @Description(
      "Remove the rows whose --eventTime is older than this, such as 30d, and rejects of that age.")
  @Nullable String getRetention();

  void setRetention(@Nullable String value);

  @Description("The timestamp or date column that gives a row's age, for --retention.")
  @Nullable String getEventTime();

  void setEventTime(@Nullable String value);

  @Description("The job's flags for single tables, of which only retention counts here.")
  @Nullable String getTables();

  void setTables(@Nullable String value);

  @Description(
      "The job of several tables whose rejects --retention applies to. By default as for a job.")
  @Nullable String getPipelineId();

  void setPipelineId(@Nullable String value);
}
