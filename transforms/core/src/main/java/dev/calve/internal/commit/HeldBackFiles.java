package dev.calve.internal.commit;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.ledger.Bookmark;
import dev.calve.internal.ledger.Bundle;
import dev.calve.internal.ledger.CopyPart.Kind;
import dev.calve.internal.ledger.Held;
import dev.calve.internal.ledger.LogPoint;
import dev.calve.internal.ledger.Staged;
import dev.calve.internal.ledger.StreamKind;
import dev.calve.internal.table.PinnedTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides which of a mirror's staged files one commit shows, and which stay {@link Held}. Files go
 * when a bundle ends between two transactions. Those of a copy also wait for its end, and then
 * follow it: first all its rows, and then the log's changes.
 */
final class HeldBackFiles {
  /** With more than this in the ledger, they move to a list of their own. */
  private static final int MOST_IN_LEDGER = 64;

  private static final Logger LOG = LoggerFactory.getLogger(HeldBackFiles.class);

  private final PinnedTable anchor;
  private final Map<String, String> copies;
  private final Set<String> lost;
  private final List<Staged> files;
  private Held.Stored stored;
  private @Nullable LogPoint shown;

  /** How many of the {@link #files} are of whole transactions. */
  private int whole;

  HeldBackFiles(PinnedTable anchor, Held before) {
    this.anchor = anchor;
    this.copies = new HashMap<>(before.copies());
    this.lost = new HashSet<>(before.lost());
    this.files = new ArrayList<>(before.files());
    this.stored = before.stored();
    this.shown = before.shown();
  }

  static boolean isOfDatabase(Bundle bundle) {
    return bundle.ranges().keySet().stream()
        .anyMatch(
            stream -> StreamKind.isDatabase(stream) || StreamKind.of(stream) == StreamKind.COPY);
  }

  /** Takes a bundle's files for mirrors, in their order. */
  void add(Bundle bundle, List<Staged> staged) {
    staged.forEach(this::add);
    bundle
        .ranges()
        .forEach(
            (stream, range) -> {
              if (StreamKind.isDatabase(stream) && !Bookmark.isInsideTransaction(range.end())) {
                if (stored.hasTransaction()) {
                  loadStored();
                }
                whole = files.size();
                shown = Bookmark.of(range.end()).point();
              }
            });
  }

  /** Gives up the files that may be shown, by table and in the order in which they apply. */
  Map<String, List<Staged>> release() {
    Map<String, List<Staged>> released = new LinkedHashMap<>();
    List<Staged> ready = files.subList(0, whole);
    for (Staged staged : ready) {
      if (!staged.is(Kind::hasRows)) {
        List<Staged> ofTable = released.computeIfAbsent(staged.table(), any -> new ArrayList<>());
        ofTable.add(staged);
        if (staged.is(Kind::ends)) {
          ofTable.addAll(partsOf(staged, Kind.ROWS));
          ofTable.addAll(partsOf(staged, Kind.CHANGES));
        }
      }
    }
    ready.removeIf(staged -> !staged.is(Kind::hasRows));
    whole = 0;
    Set<String> wanted = new HashSet<>(copies.values());
    files.stream()
        .filter(staged -> staged.is(Kind::ends))
        .map(HeldBackFiles::copyOf)
        .forEach(wanted::add);
    files.removeIf(staged -> staged.is(Kind::hasRows) && !wanted.contains(copyOf(staged)));
    released.keySet().removeAll(lost);
    return released;
  }

  /** Has a table copied again. Until then it stays as it is. */
  void lose(String table, String why) {
    LOG.warn("{} will be copied again: {}.", table, why);
    lost.add(table);
    copies.remove(table);
  }

  boolean isBeingCopied(String table) {
    return !copies.getOrDefault(table, "").isEmpty();
  }

  @Nullable LogPoint shown() {
    return shown;
  }

  /** What is left for the next ledger. It may write a list. */
  Held rest() {
    files.removeIf(staged -> lost.contains(staged.table()));
    return files.size() > MOST_IN_LEDGER
        ? new Held(shown, copies, lost, stored.with(anchor, files), List.of())
        : new Held(shown, copies, lost, stored, files);
  }

  private void add(Staged staged) {
    String table = staged.table();
    if ((staged.is(Kind::begins) || staged.is(Kind::ends)) && stored.tables().contains(table)) {
      loadStored();
    }
    if (staged.is(Kind::begins)) {
      if (lost.remove(table)) {
        whole -=
            (int) files.stream().limit(whole).filter(each -> each.table().equals(table)).count();
        files.removeIf(each -> each.table().equals(table));
      } else if (staged.is(Kind.BEGIN::equals)) {
        // The rest of that transaction's changes will be skipped.
        files
            .subList(whole, files.size())
            .removeIf(each -> each.table().equals(table) && !each.is(Kind::hasRows));
      }
      copies.put(table, copyOf(staged));
    } else if (!staged.is(Kind::ends) || copies.remove(table, copyOf(staged))) {
      files.add(staged);
    } else if (!lost.contains(table)) {
      lose(table, "its copy was given up for another table of that name");
    }
  }

  private void loadStored() {
    Held.Stored lists = stored;
    stored = Held.Stored.NONE;
    List<Staged> older = lists.read(anchor).orElse(null);
    if (older == null) {
      lists
          .tables()
          .forEach(
              table ->
                  lose(table, "a list of the files that were held back for it has been deleted"));
    } else {
      files.addAll(0, older);
      // If a transaction has ended since, the stored files hold only copies' rows, which need not
      // wait for the next.
      whole += whole > 0 ? older.size() : 0;
    }
  }

  private List<Staged> partsOf(Staged end, Kind kind) {
    return files.stream()
        .filter(each -> each.is(kind::equals) && copyOf(each).equals(copyOf(end)))
        .toList();
  }

  private static String copyOf(Staged staged) {
    return requireNonNull(staged.part()).copy();
  }
}
