package dev.calve.internal.launcher.options;

import org.apache.beam.sdk.options.Validation;
import dev.calve.option.DeleteMode;
import org.apache.beam.sdk.options.Default;
import org.apache.beam.sdk.options.Description;

/** The flags of {@code delete}. */
public interface DeleteOptions extends RejectsOptions {
  @Description("The SQL condition that the rows meet, such as id = 7. In a rejects table, payload and key are text.")
  @Validation.Required
  String getWhere();

  void setWhere(String value);

  @Description("How the rows are taken out.")
  @Default.Enum("MERGE_ON_READ")
  DeleteMode getDeleteMode();

  void setDeleteMode(DeleteMode value);

  @Description("Count the rows, and change nothing.")
  boolean getDryRun();

  void setDryRun(boolean value);
}
