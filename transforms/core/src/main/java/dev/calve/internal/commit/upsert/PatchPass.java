package dev.calve.internal.commit.upsert;

import dev.calve.internal.ledger.Staged;
import dev.calve.internal.ledger.rejects.Reject;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.DataFile;

/** The pass that stages a whole row for each patch, and finds the changes that must be rejected. */
final class PatchPass implements Pass {
  private final MergeTarget target;
  private final Consumer<Reject> rejects;
  private final List<Staged> written = new ArrayList<>();

  PatchPass(MergeTarget target, Consumer<Reject> rejects) {
    this.target = target;
    this.rejects = rejects;
  }

  /** Returns the staged rows, which the commit must add after {@code incoming}. */
  List<Staged> run(List<IncomingFiles> incoming, DeletedVersions deletedVersions)
      throws IOException {
    try (DeletedVersions.Session versions = deletedVersions.openToRead(target.pinned())) {
      Merge merge = new Merge(target, versions, this);
      merge.apply(incoming);
      if (!merge.patches.rows.isEmpty()) {
        written.add(PatchWriter.write(target, merge.patches.rows, Optional.empty()));
      }
    }
    return written;
  }

  @Override
  public void reject(Reject reject) {
    rejects.accept(reject);
  }

  @Override
  public boolean keepsRowsUnderPatches() {
    return false;
  }

  @Override
  public Optional<IncomingFiles> patchedRowsBefore(String nextRun, Patches patches)
      throws IOException {
    Staged rows = PatchWriter.write(target, patches.rows, Optional.of(nextRun));
    List<DataFile> files = rows.manifest().read(target.table()).orElseThrow();
    files.forEach(target.files()::stage);
    written.add(rows);
    return Optional.of(new IncomingFiles(rows, files));
  }
}
