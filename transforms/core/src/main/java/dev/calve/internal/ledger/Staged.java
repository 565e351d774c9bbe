package dev.calve.internal.ledger;

import dev.calve.internal.table.ChangeList;
import dev.calve.internal.table.Manifest;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Files that wait for one table, which is known by its UUID as well as its name.
 *
 * @param changes null if their rows are only appended
 * @param part null unless they belong to a copy of a database's table
 */
public record Staged(
    String table,
    String uuid,
    Manifest manifest,
    @Nullable ChangeList changes,
    @Nullable CopyPart part) {
  public Staged(String table, String uuid, Manifest manifest, @Nullable ChangeList changes) {
    this(table, uuid, manifest, changes, null);
  }

  public boolean is(Predicate<CopyPart.Kind> kind) {
    return part != null && kind.test(part.kind());
  }

  /** The locations of the files that only describe the data files, and that no snapshot names. */
  public Stream<String> lists() {
    return changes == null
        ? Stream.of(manifest.location())
        : Stream.of(manifest.location(), changes.location());
  }
}
