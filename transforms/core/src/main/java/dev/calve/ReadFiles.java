package dev.calve;

import dev.calve.internal.files.FileConnector;
import dev.calve.internal.files.FileListing;
import dev.calve.internal.format.FormatSettings;
import java.util.List;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PBegin;

/**
 * Reads files of JSON, CSV, Avro or Parquet. Text may be compressed with gzip or zstd. The table
 * remembers how far each file was read, so another run adds only new files and new records.
 */
public final class ReadFiles extends PTransform<PBegin, Events> {
  private static final long serialVersionUID = 1L;

  private final FileConnector connector;

  private ReadFiles(String input, boolean watch, List<String> metadataColumns) {
    connector =
        new FileConnector(
            input,
            watch,
            List.copyOf(metadataColumns),
            FileConnector.SPLIT_BYTES,
            FormatSettings.DEFAULT);
    connector.metadata();
  }

  /** Reads a file, all files under a folder, or those that match a glob, and then ends. */
  public static ReadFiles from(String input) {
    return new ReadFiles(FileListing.absolute(input), false, List.of());
  }

  /** Whether to go on for ever, reading new files and records as they come. */
  public ReadFiles withWatch(boolean watch) {
    return new ReadFiles(connector.input(), watch, connector.metadataColumns());
  }

  /**
   * Adds {@code path} and {@code offset}, or either, as columns whose names start {@code _file_}.
   */
  public ReadFiles withMetadataColumns(List<String> names) {
    return new ReadFiles(connector.input(), connector.watch(), names);
  }

  @Override
  public Events expand(PBegin begin) {
    FileListing.check(connector.input(), connector.watch());
    return Events.read(begin, connector);
  }
}
