package dev.calve.internal.codecs;

import static java.util.Objects.requireNonNullElse;

import dev.calve.Format;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.csv.CsvCodec;
import dev.calve.internal.format.Codec;
import dev.calve.internal.format.FileHeader;
import dev.calve.internal.format.FormatSettings;
import dev.calve.internal.json.JsonCodec;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The codecs that one decoding step uses. Not thread-safe. */
public final class Codecs {
  private static final int MOST_CACHED = 64;

  private final FormatSettings settings;
  private final Duration patience;
  private final Map<Optional<FileHeader>, Codec> cached = new HashMap<>();

  /** {@code patience} is how long to wait out an outage of the schema registry. */
  public Codecs(FormatSettings settings, Duration patience) {
    this.settings = settings;
    this.patience = patience;
  }

  /** Refuses settings that could decode nothing. It may ask the schema registry. */
  public void check(boolean readsFiles) {
    if (!readsFiles) {
      of(null);
    }
  }

  /** The codec for a file's records, or with no header for messages. */
  public Codec of(@Nullable FileHeader header) {
    if (cached.size() >= MOST_CACHED) {
      cached.clear();
    }
    return cached.computeIfAbsent(Optional.ofNullable(header), any -> create(header));
  }

  /** The format that such records are read as. */
  public Format formatOf(@Nullable FileHeader header) {
    return header != null ? header.format() : requireNonNullElse(settings.format(), Format.JSON);
  }

  private Codec create(@Nullable FileHeader header) {
    return switch (formatOf(header)) {
      case JSON -> new JsonCodec(settings.text().dateOrder());
      case RAW -> new RawCodec();
      case CSV, TSV -> new CsvCodec(formatOf(header), header, settings.text());
      case PARQUET -> {
        if (header == null) {
          throw new BadOptionException("Cannot use --format=parquet: it is for files only.");
        }
        // The source has put the values into the records' typed columns.
        yield row -> (data, start, end) -> true;
      }
      default ->
          throw new BadOptionException("Cannot read " + formatOf(header) + " in " + patience);
    };
  }
}
