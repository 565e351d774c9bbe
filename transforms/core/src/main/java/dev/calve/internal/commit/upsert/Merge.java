package dev.calve.internal.commit.upsert;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.batch.Changes;
import dev.calve.internal.batch.Changes.Step;
import dev.calve.internal.datafile.rows.FileRows;
import dev.calve.internal.ledger.CopyPart;
import dev.calve.internal.table.ChangeList;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads a commit's change lists in order, and hands each batch of changes to the class for its
 * kind. The result is which rows of the target's files are live.
 */
final class Merge {
  /** Patched rows wait in memory, so they are written whenever there are this many. */
  private static final int MOST_PATCHES = 100_000;

  private static final long MOST_PATCH_BYTES = 32L << 20;

  final KeylessMerge keyless;
  final DedupeMerge dedupe;
  final Patches patches;
  final TruncateGuard truncates;

  private final MergeTarget target;
  private final DeletedVersions.Session deletedVersions;
  private final Pass pass;

  /** A list of patched rows can be applied ahead of its place, and must not be applied again. */
  private final Set<String> appliedLists = new HashSet<>();

  private @Nullable ChangeBatch batch;

  /** The patches since their rows were last written. Both passes count alike. */
  private long waitingPatches;

  private long waitingBytes;

  Merge(MergeTarget target, DeletedVersions.Session deletedVersions, Pass pass) {
    this.target = target;
    this.deletedVersions = deletedVersions;
    this.pass = pass;
    keyless = new KeylessMerge(target.files(), pass);
    dedupe = new DedupeMerge(target);
    patches = new Patches(target.table(), pass);
    truncates = new TruncateGuard(target.pinned());
  }

  void apply(List<IncomingFiles> incoming) throws IOException {
    for (IncomingFiles each : incoming) {
      ChangeList list = each.staged().changes();
      boolean isOfCopy = each.staged().is(CopyPart.Kind.CHANGES::equals);
      if (isOfCopy != patches.mayLackOldRows) {
        flush();
        patches.mayLackOldRows = isOfCopy;
      }
      if (each.staged().is(CopyPart.Kind.REPLACE::equals)) {
        truncate();
      } else if (list == null) {
        flush();
        each.files().forEach(file -> target.files().get(file.location()).addAll());
      } else if (appliedLists.add(list.location())) {
        applyList(list);
      }
    }
    flush();
  }

  private void applyList(ChangeList list) throws IOException {
    try (ChangeReader reader = target.read(list)) {
      int number = 0;
      for (Changes read = reader.next(); read != null; read = reader.next(), number++) {
        Changes run =
            read.step(0) == Step.EARLY_TOMBSTONE
                ? EarlyTombstones.resolve(read, target.table(), pass::reject).orElse(null)
                : read;
        if (run == null) {
          continue;
        }
        if ((batch != null && !batch.key.equals(run.key()))
            || waitingPatches >= MOST_PATCHES
            || waitingBytes >= MOST_PATCH_BYTES) {
          endKey(list.location() + "#" + number);
        }
        waitingPatches += run.patches().size();
        waitingBytes += run.patchRows().bytes();
        applyRun(run, reader);
      }
    }
  }

  /** Patched rows are known only by their key, so they must be in files before the key changes. */
  private void endKey(String nextRun) throws IOException {
    flush();
    waitingPatches = 0;
    waitingBytes = 0;
    if (!patches.rows.isEmpty()) {
      boolean mayLackOldRows = patches.mayLackOldRows;
      apply(pass.patchedRowsBefore(nextRun, patches).stream().toList());
      patches.mayLackOldRows = mayLackOldRows;
      patches.rows.clear();
    }
  }

  private void applyRun(Changes run, ChangeReader reader) throws IOException {
    if (batch == null || !batch.canTake(run)) {
      flush();
      batch = new ChangeBatch(run);
    }
    truncates.startRun();
    int patchIndex = 0;
    for (int i = 0; i < run.size(); i++) {
      Step step = run.step(i);
      RowVersion row = step.hasRow() ? reader.nextRow(run.version(i)) : null;
      if (step.isNote()) {
        truncates.note(run, i);
      } else if (step == Step.TRUNCATE) {
        truncate();
      } else if (step == Step.TRUNCATE_SOURCE) {
        if (truncates.admitTruncate()) {
          truncate();
        } else if (!truncates.isLastTruncate()) {
          pass.reject(requireNonNull(run.patches().get(patchIndex).rejectIfMissing()));
        }
      } else if (truncates.admit(step)) {
        batch.add(
            run,
            i,
            patchIndex,
            truncates.logPosition(),
            row,
            step == Step.PATCH ? patches.values(run, patchIndex) : null);
      }
      patchIndex += step.hasPatch() ? 1 : 0;
    }
  }

  private void truncate() throws IOException {
    flush();
    target.files().all().forEach(FileRows::removeAll);
    patches.clear();
    deletedVersions.clear();
  }

  private void flush() throws IOException {
    if (batch == null || batch.changes.isEmpty()) {
      return;
    }
    LiveRows live = new LiveRows(batch, target, patches);
    if (batch.hasOffers) {
      dedupe.apply(batch, live);
    } else if (batch.key.unique()) {
      new KeyedMerge(batch, live, patches, deletedVersions, pass).apply(target.files());
    } else {
      keyless.apply(batch, live);
    }
    batch.clear();
  }
}
