package dev.calve.internal.files;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.content.Encodings;
import dev.calve.internal.csv.CsvHeader;
import dev.calve.Format;

import dev.calve.internal.format.FormatSettings;
import dev.calve.internal.ledger.Origin;
import dev.calve.internal.source.Connector;
import dev.calve.internal.source.Cursor;
import dev.calve.internal.source.MetadataColumns;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Reads the files that a path, folder or glob names. Each split of each file is a stream.
 *
 * @param splitBytes is part of the streams' names, so it must never change for a table
 */
public record FileConnector(
    String input,
    boolean watch,
    List<String> metadataColumns,
    long splitBytes,
    FormatSettings format)
    implements Connector {
  public static final long SPLIT_BYTES = 64L << 20;

  private static final Schema METADATA =
      new Schema(
          NestedField.optional(1, "_file_path", Types.StringType.get()),
          NestedField.optional(2, "_file_offset", Types.LongType.get()));

  public FileConnector(String input, boolean watch, List<String> metadataColumns, long splitBytes) {
    this(input, watch, metadataColumns, splitBytes, FormatSettings.DEFAULT);
  }

  @Override
  public boolean isBounded() {
    return !watch;
  }

  @Override
  public Connector untilNow() {
    return new FileConnector(input, false, metadataColumns, splitBytes, format);
  }

  @Override
  public Connector withFormat(FormatSettings settings) {
    if (settings.format() == Format.PROTOBUF) {
      throw new BadOptionException(
          "Cannot use --format=protobuf for files: nothing in them says where a message ends."
              + " Use json, csv, tsv, avro, parquet or raw.");
    }
    Encodings.named(settings.text().encoding());
    CsvHeader.check(settings.text());
    return new FileConnector(input, watch, metadataColumns, splitBytes, settings);
  }

  @Override
  public boolean readsFiles() {
    return true;
  }

  @Override
  public Schema metadata() {
    return MetadataColumns.select(METADATA, "_file_", metadataColumns);
  }

  @Override
  public Cursor open(Origin origin) {
    return new FileCursor(this);
  }
}
