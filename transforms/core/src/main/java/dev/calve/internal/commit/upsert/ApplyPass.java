package dev.calve.internal.commit.upsert;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.calve.internal.batch.Changes;
import dev.calve.internal.batch.Changes.Step;
import dev.calve.internal.ledger.CopyPart;
import dev.calve.internal.ledger.rejects.Reject;
import dev.calve.internal.table.ChangeList;
import dev.calve.internal.table.SummaryKeys;
import dev.calve.option.DeleteMode;
import java.io.IOException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.SnapshotUpdate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The pass that makes the snapshot. */
final class ApplyPass implements Pass {
  /** In the summary of a snapshot that dropped duplicates: how many. */
  private static final String DUPLICATES = "calve.duplicates";

  private static final Logger LOG = LoggerFactory.getLogger(ApplyPass.class);

  private final MergeTarget target;
  private final List<IncomingFiles> incoming;

  /** The lists that {@link PatchPass} wrote, by the run that they precede. Filled on demand. */
  private final Map<String, IncomingFiles> byNextRun = new HashMap<>();

  private final Iterator<IncomingFiles> unread;

  ApplyPass(MergeTarget target, List<IncomingFiles> incoming) {
    this.target = target;
    this.incoming = incoming;
    this.unread = incoming.iterator();
  }

  SnapshotUpdate<?> run(DeletedVersions deletedVersions, DeleteMode mode) throws IOException {
    Merge merge;
    try (DeletedVersions.Session versions = deletedVersions.openToSave(target.pinned())) {
      merge = new Merge(target, versions, this);
      merge.apply(incoming);
      versions.save();
    }
    if (merge.keyless.unmatchedDeletes > 0) {
      LOG.warn(
          "{} deletes or updates found no equal row in {}, which has no key. It may differ"
              + " from its source: give that a primary key, and snapshot it again.",
          merge.keyless.unmatchedDeletes,
          target.table().name());
    }
    if (incoming.stream().anyMatch(each -> each.staged().is(CopyPart.Kind.MERGE::equals))) {
      UncopiedRows.markDeleted(target);
    }
    SnapshotUpdate<?> update = target.files().toUpdate(mode);
    long staged = incoming.stream().mapToLong(each -> each.staged().manifest().rows()).sum();
    long duplicates = merge.dedupe.duplicates;
    update.set(SummaryKeys.ROWS, String.valueOf(staged - duplicates - merge.keyless.rejectedRows));
    merge.truncates.saveTo(target.pinned(), update);
    if (duplicates > 0) {
      update.set(DUPLICATES, String.valueOf(duplicates));
    }
    return update;
  }

  /** {@link PatchPass} has reported it already. */
  @Override
  public void reject(Reject reject) {}

  /** If another writer came between the passes, the patched row may never follow. */
  @Override
  public boolean keepsRowsUnderPatches() {
    return true;
  }

  @Override
  public Optional<IncomingFiles> patchedRowsBefore(String nextRun, Patches patches)
      throws IOException {
    while (unread.hasNext() && !byNextRun.containsKey(nextRun)) {
      IncomingFiles each = unread.next();
      ChangeList list = each.staged().changes();
      if (list != null && list.patches() == 0) {
        try (ChangeReader reader = target.read(list)) {
          Changes first = reader.next();
          if (first != null && first.step(0) == Step.BEFORE) {
            byNextRun.put(new String(requireNonNull(first.keys().copy(0)), UTF_8), each);
          }
        }
      }
    }
    return Optional.ofNullable(byNextRun.get(nextRun));
  }
}
