package dev.calve.internal.source;

import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Causes;
import dev.calve.internal.format.RecordPath;
import dev.calve.internal.format.codecs.Codecs;
import dev.calve.internal.format.json.Parts;
import dev.calve.internal.format.json.Wrapper;
import dev.calve.internal.ledger.Origin;
import dev.calve.internal.ledger.Position;
import dev.calve.option.Format;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a source's first records at launch, for inference. */
public final class Sampler {
  private static final Logger LOG = LoggerFactory.getLogger(Sampler.class);
  private static final long MOST_BYTES = 64L << 20;
  private static final Duration MOST_TIME = Duration.ofSeconds(60);

  private Sampler() {}

  /**
   * Reads at least {@code wanted} records from the origin on, if there are as many. If there are
   * none, it reads from the beginning instead.
   */
  public static List<Chunk> sample(Connector connector, Origin origin, int wanted, Codecs codecs) {
    List<Chunk> sample = new ArrayList<>();
    long deadline = System.nanoTime() + MOST_TIME.toNanos();
    try (Cursor cursor = connector.forSample().open(origin)) {
      for (Cursor.Listed stream : cursor.list(Map.of())) {
        cursor.seek(stream.name(), Position.START);
      }
      long bytes = 0;
      long records = 0;
      while (records < wanted
          && bytes < MOST_BYTES
          && !cursor.isAtEnd()
          && System.nanoTime() < deadline) {
        for (Cursor.Polled polled : cursor.poll()) {
          if (polled.records().size() > 0) {
            sample.add(new Chunk(polled.stream(), polled.records(), null));
            Parts parts = polled.records().parts(codecs);
            records += parts != null ? parts.size() : polled.records().size();
            // With many small files, most of what a chunk holds may be room to grow.
            bytes += Math.max(polled.records().bytes(), polled.records().values().data().length);
          }
        }
      }
    } catch (IOException e) {
      throw new BadOptionException("Cannot read the input: " + Causes.describe(e), e);
    }
    if (codecs.settings().recordPath() == null) {
      warnOfWrappers(sample, codecs);
    }
    return sample.isEmpty() && !origin.equals(Origin.BEGINNING)
        ? sample(connector, Origin.BEGINNING, wanted, codecs)
        : sample;
  }

  /** A wrapper is a valid record too, so only the user can tell whether it is meant as one. */
  private static void warnOfWrappers(List<Chunk> sample, Codecs codecs) {
    RecordPath path = wrappedPath(sample, codecs);
    if (path != null) {
      LOG.warn(
          "The input's objects look like wrappers around an array of records, and each makes one"
              + " row. For a row for each element, load a new table with --recordPath={}. If they"
              + " are meant as they are, --recordPath=. ends this warning.",
          path);
    }
  }

  /** The path at which every record of the sample plainly wraps an array, if there is one. */
  static @Nullable RecordPath wrappedPath(List<Chunk> sample, Codecs codecs) {
    RecordPath common = null;
    for (Chunk chunk : sample) {
      RawRecords records = chunk.records();
      BytesColumn values = records.values();
      for (int record = 0; record < records.size(); record++) {
        RecordPath own =
            codecs.formatOf(records.header()) != Format.JSON || records.isElement(record)
                ? null
                : Wrapper.pathIn(values.data(), records.jsonStart(record), values.end(record));
        if (own == null || (common != null && !common.equals(own))) {
          return null;
        }
        common = own;
      }
    }
    return common;
  }
}
