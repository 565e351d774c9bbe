package dev.calve.internal.command.replay;

import dev.calve.internal.batch.Changes;
import dev.calve.internal.batch.RowKey;
import dev.calve.internal.batch.TableRows;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.datafile.TablesWriter;
import dev.calve.internal.decode.ChunkInput;
import dev.calve.internal.decode.RecordDecoder;
import dev.calve.internal.format.codecs.Codecs;
import dev.calve.internal.ledger.Staged;
import dev.calve.internal.ledger.rejects.Reason;
import dev.calve.internal.ledger.rejects.RejectContext;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.table.Records;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.lang3.function.FailableObjIntConsumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.jspecify.annotations.Nullable;

/** Splits files of rejects into rows for their tables, and files of the rejects that stay. */
final class RejectSplitter implements Closeable {
  private static final String NO_RECORDS =
      "Cannot replay a record whose array is empty. If its records are in another, give that"
          + " --recordPath.";

  final ReplayCounts counts = new ReplayCounts();

  /** The files that lose rows, and those that take their place. */
  final List<FileScanTask> replaced = new ArrayList<>();

  final List<DataFile> remainders = new ArrayList<>();

  final Table rejects;
  private final ReplayFilter filter;
  private final RecordDecoder decoder;
  private final Function<RejectContext, Codecs> codecs;
  private final TablesWriter writer;
  private final boolean replacesNewer;

  /** Rows are numbered through all the files that are split together. */
  private final BitSet moved = new BitSet();

  private final List<@Nullable BadRecord> staying = new ArrayList<>();

  /** One shared object for each cause, to save memory. */
  private final Map<String, BadRecord> causes = new HashMap<>();

  private final SplitRejects split = new SplitRejects();

  private @Nullable RejectRun run;

  RejectSplitter(
      Table rejects,
      ReplayFilter filter,
      RecordDecoder decoder,
      Function<RejectContext, Codecs> codecs,
      TablesWriter writer,
      boolean replacesNewer) {
    this.replacesNewer = replacesNewer;
    this.rejects = rejects;
    this.filter = filter;
    this.decoder = decoder;
    this.codecs = codecs;
    this.writer = writer;
  }

  /**
   * Returns the files that the tables are to get.
   *
   * @param held the rows that stay without a try, by their number in these files
   */
  List<Staged> split(List<FileScanTask> files, Map<Integer, BadRecord> held) throws IOException {
    held.forEach(this::stay);
    if (replacesNewer) {
      try (SourceOrder order = new SourceOrder()) {
        forEachCandidate(files, (row, number) -> order.see(row));
        forEachCandidate(files, order::add);
        order.drain(this::add);
      }
    } else {
      forEachCandidate(files, this::add);
    }
    decodeRun();
    int first = 0;
    for (FileScanTask task : files) {
      first = writeRemainder(task, first);
    }
    return writer.finish();
  }

  @Override
  public void close() throws IOException {
    writer.close();
  }

  private void forEachCandidate(
      List<FileScanTask> files, FailableObjIntConsumer<Record, IOException> each)
      throws IOException {
    int number = 0;
    for (FileScanTask task : files) {
      try (CloseableIterable<Record> rows = Records.read(rejects, task)) {
        for (Record row : rows) {
          if (filter.includes(row) && RejectRun.canHold(row) && whyStays(number) == null) {
            each.accept(row, number);
          }
          number++;
        }
      }
    }
  }

  private void add(Record row, int number) {
    if (split.isFull()) {
      return;
    }
    if (run != null && !run.takes(row)) {
      decodeRun();
    }
    run = run == null ? new RejectRun(row) : run;
    run.add(row, number);
  }

  private void decodeRun() {
    RejectRun full = run;
    run = null;
    if (full == null) {
      return;
    }
    full.numbers.forEach(moved::set);
    for (ChunkInput input :
        new ChunkInput(full.chunk(), codecs.apply(full.context), true).bounded()) {
      decode(input, index -> full.numbers.get(input.message(index)));
    }
    for (int number : full.numbers) {
      BadRecord why = split.keepWholeIfNoneFits(number);
      if (why != null) {
        stay(number, why);
      }
    }
  }

  private void decode(ChunkInput input, IntUnaryOperator numberOf) {
    for (int index : input.all()) {
      ChunkInput.Part part = input.part(index);
      if (part != null && part.length() == 0) {
        stay(numberOf.applyAsInt(index), new BadRecord(Reason.MISSING_VALUE, NO_RECORDS));
      } else if (part != null) {
        split.count(numberOf.applyAsInt(index));
      }
    }
    decoder.decode(
        input,
        decoded -> {
          decoded
              .badRecords()
              .forEach((index, why) -> leave(numberOf.applyAsInt(index), input.part(index), why));
          if (decoded.rows() != null) {
            write(decoded.rows());
          }
        });
  }

  private void leave(int number, ChunkInput.@Nullable Part part, BadRecord why) {
    if (part == null) {
      stay(number, why);
    } else {
      split.leave(number, part, shared(why));
    }
  }

  private void stay(int number, BadRecord why) {
    moved.clear(number);
    while (staying.size() <= number) {
      staying.add(null);
    }
    staying.set(number, shared(why));
  }

  private BadRecord shared(BadRecord why) {
    return causes.computeIfAbsent(why.reason() + why.message(), any -> why);
  }

  private @Nullable BadRecord whyStays(int number) {
    return number < staying.size() ? staying.get(number) : null;
  }

  /** Writes what is left of a file, and returns the number of the next one's first row. */
  private int writeRemainder(FileScanTask task, int first) throws IOException {
    int number = first;
    DataWriter<Record> kept = Records.open(rejects, task.spec(), task.partition());
    try (kept;
        CloseableIterable<Record> rows = Records.read(rejects, task)) {
      for (Record row : rows) {
        BadRecord why = whyStays(number);
        if (why != null) {
          row.setField("reason", why.reason().code());
          row.setField("message", why.message());
        }
        if (moved.get(number)) {
          counts.move(split.movedRecords(number));
          split.forEachLeft(number, row, left -> keep(left, kept));
        } else {
          keep(row, kept);
        }
        number++;
      }
    }
    int count = moved.get(first, number).cardinality();
    DataFile remainder = kept.toDataFile();

    if (count > 0) {
      replaced.add(task);
    }
    if (count > 0 && remainder.recordCount() > 0) {
      remainders.add(remainder);
    } else {
      rejects.io().deleteFile(remainder.location());
    }
    return number;
  }

  private void keep(Record row, DataWriter<Record> kept) {
    kept.write(row);
    if (filter.includes(row)) {
      counts.leave(row);
    }
  }

  private void write(TableRows rows) {
    if (!replacesNewer && rows.changes().stream().anyMatch(RejectSplitter::mayReplaceNewer)) {
      throw new BadOptionException(
          "Cannot replay to "
              + rows.table()
              + ": a reject would replace or delete its key's row, even if a later record wrote"
              + " that. Give --versionColumn, or accept it with --replaceNewer.");
    }
    if (!Uncheck.get(() -> writer.write(rows))) {
      throw new RefusedException(
          "Cannot replay to %s: it was re-created meanwhile. Run the replay again."
              .formatted(rows.table()));
    }
  }

  private static boolean mayReplaceNewer(Changes changes) {
    return IntStream.range(0, changes.size())
        .anyMatch(
            index ->
                changes.version(index) == RowKey.NO_VERSION
                    && !changes.step(index).isNote()
                    && changes.step(index) != Changes.Step.OFFER
                    && changes.step(index) != Changes.Step.FOLD);
  }
}
