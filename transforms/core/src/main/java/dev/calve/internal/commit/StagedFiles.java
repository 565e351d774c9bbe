package dev.calve.internal.commit;

import dev.calve.internal.config.Causes;
import dev.calve.internal.config.Parallel;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.ledger.Staged;
import dev.calve.internal.table.FileCache;
import dev.calve.internal.table.Manifest;
import dev.calve.internal.table.Stores;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileIO;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the files that a bundle staged, and removes their list once they are committed. */
final class StagedFiles {
  private static final Logger LOG = LoggerFactory.getLogger(StagedFiles.class);

  /** Staged files are missing: final, unless another copy of the job has just committed them. */
  static final class GoneException extends RefusedException {
    private static final long serialVersionUID = 1L;

    GoneException(String message) {
      super(message);
    }
  }

  private StagedFiles() {}

  /** How much is done to learn that staged files are still there. */
  enum Check {
    /** Nothing, if this process wrote the list. */
    NONE,
    LISTS,
    EACH_FILE
  }

  /** The files, or nothing if some are gone. Iceberg would commit a file that does not exist. */
  static Optional<List<DataFile>> read(Table table, Staged staged, Check check) {
    Manifest list = staged.manifest();
    return (check == Check.NONE ? list.readTrusting(table) : list.read(table))
        .filter(
            files -> staged.changes() == null || Stores.exists(table, staged.changes().location()))
        .filter(files -> check != Check.EACH_FILE || allExist(table, files));
  }

  private static boolean allExist(Table table, List<DataFile> files) {
    AtomicBoolean all = new AtomicBoolean(true);
    Parallel.forEach(
        files,
        Parallel.IO_THREADS,
        file -> {
          if (all.get() && !Stores.exists(table, file.location())) {
            all.set(false);
          }
        });
    return all.get();
  }

  /** Lists whose files are committed. No snapshot names them. Thread-safe until it is deleted. */
  static final class Spent {
    private final IdentityHashMap<FileIO, Batch> byClient = new IdentityHashMap<>();

    private record Batch(FileIO io, List<String> locations) {}

    synchronized Spent add(Table table, List<Staged> lists) {
      Batch batch =
          byClient.computeIfAbsent(
              FileCache.bypass(table.io()), any -> new Batch(table.io(), new ArrayList<>()));
      lists.stream().flatMap(Staged::lists).forEach(batch.locations::add);
      return this;
    }

    /** Deletes the lists, and never the data files. What is left is an orphan. */
    void delete() {
      Parallel.forEach(
          byClient.values().stream().filter(batch -> !batch.locations.isEmpty()).toList(),
          Parallel.IO_THREADS,
          batch -> {
            try {
              Stores.delete(batch.io, batch.locations);
            } catch (RuntimeException e) {
              LOG.warn("Cannot delete {}: {}", batch.locations.get(0), Causes.describe(e));
            }
          });
    }
  }
}
