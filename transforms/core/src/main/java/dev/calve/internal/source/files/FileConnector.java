package dev.calve.internal.source.files;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Causes;
import dev.calve.internal.format.FormatSettings;
import dev.calve.internal.format.csv.CsvHeader;
import dev.calve.internal.format.text.DamageException;
import dev.calve.internal.format.text.Encodings;
import dev.calve.internal.format.text.StoredFile;
import dev.calve.internal.ledger.Origin;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.source.Connector;
import dev.calve.internal.source.Cursor;
import dev.calve.internal.source.SourceMetadata;
import dev.calve.option.Format;
import dev.calve.option.OnDataLoss;
import java.io.IOException;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Reads the files that a path, folder or glob names. Each split of each file is a stream.
 *
 * @param rereadEdited whether an edited file is read again although the table has no key
 * @param splitBytes is part of the streams' names, so it must never change for a table
 */
public record FileConnector(
    String input,
    boolean watch,
    List<String> metadataColumns,
    long splitBytes,
    FormatSettings format,
    boolean rereadEdited,
    OnDataLoss onDataLoss)
    implements Connector {
  public static final long SPLIT_BYTES = 64L << 20;

  /** How many files are opened at launch. A bad one among the others makes a reject. */
  private static final int CHECKED_FILES = 200;

  private static final Schema METADATA =
      new Schema(
          NestedField.optional(1, "_file_path", Types.StringType.get()),
          NestedField.optional(2, "_file_offset", Types.LongType.get()));

  @Override
  public boolean isBounded() {
    return !watch;
  }

  @Override
  public FileConnector untilNow() {
    return new FileConnector(
        input, false, metadataColumns, splitBytes, format, rereadEdited, onDataLoss);
  }

  @Override
  public Connector forSample() {
    return new FileSample(untilNow());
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
    return new FileConnector(
        input, watch, metadataColumns, splitBytes, settings, rereadEdited, onDataLoss);
  }

  /**
   * Refuses unreadable files at launch. A watching job must be able to restart, so it only rejects
   * them later.
   */
  @Override
  public void check() {
    if (watch) {
      return;
    }
    try {
      List<FoundFile> files = FileListing.list(input);
      for (FoundFile file : files.subList(0, Math.min(files.size(), CHECKED_FILES))) {
        FileSplit first = new FileSplit(IdentifiedFile.withoutIdentity(file, this), 0, splitBytes);
        try (OpenSplit open = OpenSplit.open(first, Position.START, this)) {
          DamageException why = open.whyUnreadable();
          if (why != null) {
            throw new BadOptionException(
                "Cannot read %s: %s Put a sound file in its place, or leave it out of --input."
                    .formatted(file.path(), why.sentence()));
          }
        } catch (StoredFile.ChangedException e) {
          // The job lists the input anew.
        }
      }
      if (format.recordPath() != null && !files.isEmpty() && !hasJson(files)) {
        throw new BadOptionException(
            "Cannot use --recordPath with --input="
                + input
                + ": none of its files is JSON. Leave it out.");
      }
    } catch (IOException e) {
      throw new BadOptionException("Cannot read --input=" + input + ": " + Causes.describe(e), e);
    }
  }

  private boolean hasJson(List<FoundFile> files) throws IOException {
    for (FoundFile found : files) {
      try {
        if (IdentifiedFile.withoutIdentity(found, this)
            .file()
            .inspect(kind -> kind.format() == Format.JSON, false)) {
          return true;
        }
      } catch (StoredFile.ChangedException e) {
        return true;
      }
    }
    return false;
  }

  @Override
  public boolean tellsExtent() {
    return true;
  }

  @Override
  public Schema metadata() {
    return SourceMetadata.select(METADATA, "_file_", metadataColumns);
  }

  @Override
  public Cursor open(Origin origin) {
    return new FileCursor(this, System::currentTimeMillis);
  }
}
