package dev.calve.internal.source.files;

import dev.calve.internal.config.RefusedException;
import dev.calve.internal.source.files.ContentProbe.Fit;
import dev.calve.internal.source.files.FoundFile.Place;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides, for one listing, what happens to each unmatched file: it gets a name and is read, or it
 * waits, or it is refused as an edit.
 */
final class NewFiles {
  private static final int TAG_LENGTH = 8;

  private final FileConnector connector;
  private final KnownFiles known;
  private final FileMatcher matcher;
  private final long now;

  /**
   * What this reader had emitted before it rewound to the ledger, for files that the ledger lacks.
   * Those rows may yet be committed, so the files must keep their names.
   */
  private final KnownFiles emitted;

  /** The names that the last listing gave and that have never had a position, by inode. */
  private final Map<Object, IdentifiedFile> unread = new HashMap<>();

  /** The files that are read, by prefix hash. */
  private final Map<String, List<SourceFile>> read = new HashMap<>();

  private final Map<Long, Integer> countBySize = new HashMap<>();
  private final Map<SourceFile, FileName> names = new HashMap<>();
  private final Set<FileName> given = new HashSet<>();
  private final Set<KnownFile> edited = new HashSet<>();
  private boolean isWaiting;

  NewFiles(
      FileConnector connector,
      KnownFiles known,
      KnownFiles emitted,
      FileMatcher matcher,
      List<SourceFile> files,
      Map<FileName, IdentifiedFile> earlier,
      long now) {
    this.connector = connector;
    this.known = known;
    this.emitted = emitted;
    this.matcher = matcher;
    this.now = now;
    for (IdentifiedFile identified : earlier.values()) {
      Object inode = identified.file().found().inode();
      if (inode != null && isUnused(identified.name())) {
        unread.put(inode, identified);
      }
    }
    for (SourceFile file : files) {
      countBySize.merge(file.found().size(), 1, Integer::sum);
      if (matcher.of(file) != null) {
        noteRead(file);
      }
    }
  }

  /** The file's new name, or null if it is not to be read now. */
  @Nullable FileName nameOf(SourceFile file) {
    return names.get(file);
  }

  /** Whether a file waits until it is clear what it is. */
  boolean isWaiting() {
    return isWaiting;
  }

  /** Whether the known file's path now holds an edited version of it. */
  boolean isEdited(KnownFile file) {
    return edited.contains(file);
  }

  /** Gives a file the name that it had, if it is where it was or has only been renamed. */
  void keepName(SourceFile file) throws IOException {
    IdentifiedFile last = unread.get(file.found().inode());
    if (!takeEmittedName(file, emitted.at(file.found().path()))
        && last != null
        && !given.contains(last.name())
        && file.prefixHash().equals(last.file().prefixHashIfKnown())) {
      give(file, last.name());
    }
  }

  /** Decides on a file of the input. */
  void admit(SourceFile file) throws IOException {
    if (names.containsKey(file) || takeEmittedName(file, emitted.moveCandidates(file, Set.of()))) {
      return;
    }
    KnownFile before = editedVersion(file);
    boolean mayStillChange = connector.watch() && !file.hasSettled(now);
    if (before != null) {
      edited.add(before);
      // A file that is being written anew is shorter for a while, and may end up as it was.
      if (mayStillChange
          && (!matcher.rereadsEdits() || file.probe().fit(before, true) == Fit.SHORTER)) {
        isWaiting = true;
        return;
      }
      if (!matcher.rereadsEdits()) {
        refuse(file);
        return;
      }
    } else if ((mayStillChange && hasCopy(file)) || isBeingRotatedTo(file)) {
      isWaiting = true;
      return;
    }
    give(file, freeName(file));
  }

  /** Decides on a file that was in the input, but has left it before it was read. */
  void admitFromOutside(SourceFile file) throws IOException {
    if (names.containsKey(file) || takeEmittedName(file, emitted.moveCandidates(file, Set.of()))) {
      return;
    }
    boolean isOldVersion =
        file.found().place() == Place.DEPARTED
            && !known.withPrefixHash(file.prefixHash()).isEmpty();
    if (!file.prefixHash().isEmpty() && !isOldVersion && !hasCopy(file)) {
      give(file, freeName(file));
    }
  }

  private void refuse(SourceFile file) {
    isWaiting = true;
    if (matcher.isComplete()) {
      throw new RefusedException(
          ("Cannot read %s: it was edited after it was loaded. It has the same first record, but"
               + " later ones have changed, so reading it again would repeat rows. Undo the edit,"
               + " or leave the file out of --input. To replace its rows, load it into a table with"
               + " --primaryKey. To add all its rows again, set --rereadEdited.")
              .formatted(file.found().path()));
    }
  }

  private @Nullable KnownFile editedVersion(SourceFile file) throws IOException {
    for (KnownFile before : known.at(file.found().path())) {
      if (before.hasRecords()
          && !known.isSuperseded(before)
          && !matcher.isTaken(before)
          && matcher.keepsFirstRecord(file, before)
          && (matcher.rereadsEdits() || !matcher.isRotated(before))) {
        return before;
      }
    }
    return null;
  }

  /**
   * Whether logrotate may be copying or compressing a file to this one, and will then empty or
   * delete the original. That can take any time, and can happen during a bounded load.
   */
  private boolean isBeingRotatedTo(SourceFile file) throws IOException {
    String path = file.found().path();
    for (String origin : RotationNames.origins(path)) {
      SourceFile original = matcher.at(origin);
      if (original != null
          && path.startsWith(origin)
          && (matcher.of(original) != null || names.containsKey(original))
          && !file.isQuiet(now)
          && !file.prefixHash().isEmpty()
          && file.mayBeCopyOf(original)) {
        return true;
      }
    }
    return false;
  }

  private boolean hasCopy(SourceFile file) throws IOException {
    FoundFile found = file.found();
    // An object is copied atomically, so one with a unique size is no copy and need not be opened.
    if (!found.isLocal() && countBySize.getOrDefault(found.size(), 0) < 2) {
      return false;
    }
    for (SourceFile other : read.getOrDefault(file.prefixHash(), List.of())) {
      // Of two files in the input, either may be the original.
      if (file.mayBeCopyOf(other) || (found.place() == Place.INPUT && other.mayBeCopyOf(file))) {
        return true;
      }
    }
    return false;
  }

  private boolean takeEmittedName(SourceFile file, List<KnownFile> candidates) throws IOException {
    for (KnownFile before : candidates) {
      if (before.hasRecords()
          && known.named(before.name()) == null
          && !given.contains(before.name())) {
        Fit fit = file.probe().fit(before, true);
        if (fit == Fit.WHOLE || (fit == Fit.SHORTER && FileMatcher.mayBeOlderCopy(file, before))) {
          give(file, before.name());
          return true;
        }
      }
    }
    return false;
  }

  private boolean isUnused(FileName name) {
    KnownFile sent = emitted.named(name);
    return known.named(name) == null && (sent == null || !sent.hasRecords());
  }

  /**
   * Picks an unused name. Successive local files at one path may go to different readers, so a tag
   * from the prefix hash keeps their names apart before either is in the ledger.
   */
  private FileName freeName(SourceFile file) throws IOException {
    String prefixHash = file.found().isLocal() ? file.prefixHash() : PrefixHash.NONE;
    String tag = prefixHash.substring(0, Math.min(TAG_LENGTH, prefixHash.length()));
    FileName name = new FileName(file.found().path(), tag);
    for (int number = 2; !isUnused(name) || given.contains(name); number++) {
      name = new FileName(name.path(), (tag.isEmpty() ? "" : tag + "-") + number);
    }
    return name;
  }

  private void give(SourceFile file, FileName name) {
    names.put(file, name);
    given.add(name);
    noteRead(file);
  }

  private void noteRead(SourceFile file) {
    String prefixHash = file.prefixHashIfKnown();
    if (prefixHash != null && !prefixHash.isEmpty()) {
      read.computeIfAbsent(prefixHash, any -> new ArrayList<>()).add(file);
    }
  }
}
