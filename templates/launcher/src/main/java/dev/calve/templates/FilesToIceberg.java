package dev.calve.templates;

import dev.calve.internal.job.Job;
import dev.calve.internal.job.Sources;
import dev.calve.internal.options.FilesOptions;

/** Loads files into Iceberg tables. */
public final class FilesToIceberg {
  private FilesToIceberg() {}

  public static void main(String[] args) {
    Job.run(FilesOptions.class, args, Sources::files);
  }
}
