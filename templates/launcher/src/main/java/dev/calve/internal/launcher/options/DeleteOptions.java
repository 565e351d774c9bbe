package dev.calve.internal.launcher.options;

import dev.calve.option.DeleteMode;
import dev.calve.option.Maintenance;
import org.apache.beam.sdk.options.Default;
import org.apache.beam.sdk.options.Description;
import org.apache.beam.sdk.options.Validation;

/** The flags of {@code delete}. */
public interface DeleteOptions extends RejectsOptions, FileSizeOptions {
  @Description(
      "The SQL condition that the rows meet, such as id = 7. In a rejects table, payload and key"
          + " are text.")
  @Validation.Required
  String getWhere();

  void setWhere(String value);

  @Description("How the rows are taken out.")
  @Default.Enum("MERGE_ON_READ")
  DeleteMode getDeleteMode();

  void setDeleteMode(DeleteMode value);

  @Description(
      "Also remove every stored copy of them, and with those all of the table's history. It exits 1"
          + " if a copy may be left, and names it.")
  boolean getPurge();

  void setPurge(boolean value);

  @Description(
      "How long --purge waits for chains, and for files that are on their way to the table.")
  @Default.String("2m")
  String getTimeout();

  void setTimeout(String value);

  @Description("Purge even if a job that reads the table can then not go on.")
  boolean getBreakChains();

  void setBreakChains(boolean value);

  @Description(
      "Promise that nothing writes to the table, and that no job will go on from a checkpoint, so"
          + " that --purge may delete uncommitted files of any age.")
  boolean getWritersStopped();

  void setWritersStopped(boolean value);

  @Description(
      "With full, --purge takes a table that Calve did not create, and treats every file in its"
          + " folders as the table's.")
  @Default.Enum("AUTO")
  Maintenance getMaintenance();

  void setMaintenance(Maintenance value);

  @Description(
      "The job's --maxPendingAge. --purge spares uncommitted files for twice as long, if their"
          + " records cannot be read again.")
  @Default.String("3d")
  String getMaxPendingAge();

  void setMaxPendingAge(String value);

  @Description("Count the rows, and change nothing.")
  boolean getDryRun();

  void setDryRun(boolean value);
}
