package dev.calve.internal.source.files;

import dev.calve.internal.format.text.StoredFile.ChangedException;
import dev.calve.internal.source.files.ContentProbe.Fit;
import dev.calve.internal.source.files.FoundFile.Place;
import dev.calve.internal.source.files.IdentifiedFile.Check;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Matches one listing's files to the known files. A file matches if it starts with all the bytes
 * that were read of the known one. Each known file matches at most once, and the file at its own
 * path comes first, so a copy beside it counts as new.
 */
final class FileMatcher {
  /** A growing file of up to this size is compared in full at each listing. */
  private static final long ALWAYS_HASHED_BYTES = 16 << 20;

  /** A larger one is compared so seldom that this takes about 10 MB a second. */
  private static final long HASHED_BYTES_PER_MILLI = 10_000;

  record Match(KnownFile known, Check check, long checkedAt) {}

  private final FileConnector connector;
  private final KnownFiles known;
  private final Map<FileName, IdentifiedFile> earlier;
  private final boolean hasKeys;
  private final long now;
  private final Map<String, SourceFile> byPath = new HashMap<>();
  private final Map<SourceFile, Match> matches = new HashMap<>();
  private final Set<KnownFile> taken = new HashSet<>();
  private final Set<SourceFile> triedAtOwnPath = new HashSet<>();
  private final Set<SourceFile> postponed = new HashSet<>();
  private final Set<SourceFile> changed = new HashSet<>();

  /** {@code earlier} has the files that the last listing identified. */
  FileMatcher(
      FileConnector connector,
      KnownFiles known,
      List<SourceFile> files,
      Map<FileName, IdentifiedFile> earlier,
      boolean hasKeys,
      long now) {
    this.connector = connector;
    this.known = known;
    this.earlier = earlier;
    this.hasKeys = hasKeys;
    this.now = now;
    for (SourceFile file : files) {
      if (file.found().place() != Place.DEPARTED) {
        byPath.put(file.found().path(), file);
        matchBySizeAndTime(file);
      }
    }
  }

  /** Matches by content those of these files that did not match by size and time. */
  void match(List<SourceFile> files) throws IOException {
    List<SourceFile> input = in(Place.INPUT, files);
    List<SourceFile> beside = in(Place.BESIDE, files);
    eachUnmatched(input, this::tryOwnPath);
    eachUnmatched(beside, this::tryOwnPath);
    if (known.all().stream().anyMatch(file -> file.hasRecords() && !taken.contains(file))) {
      eachUnmatched(input, file -> tryMove(file, Fit.WHOLE));
      eachUnmatched(beside, file -> tryMove(file, Fit.WHOLE));
      eachUnmatched(input, file -> tryMove(file, Fit.SHORTER));
      eachUnmatched(beside, file -> tryMove(file, Fit.SHORTER));
      // Deleted files come last, so that a copy that has replaced one is matched and not read
      // again.
      eachUnmatched(in(Place.DEPARTED, files), file -> tryMove(file, Fit.WHOLE));
    }
  }

  /**
   * Runs a step on each file. One that changes meanwhile, or for which the time runs out, waits for
   * the next listing.
   */
  void each(Collection<SourceFile> files, IOConsumer<SourceFile> step) throws IOException {
    for (SourceFile file : files) {
      try {
        if (!postponed.contains(file) && !changed.contains(file)) {
          step.accept(file);
        }
      } catch (ProbeBudget.SpentException e) {
        postponed.add(file);
      } catch (ChangedException e) {
        file.noteChanged();
        changed.add(file);
      }
    }
  }

  void eachUnmatched(Collection<SourceFile> files, IOConsumer<SourceFile> step) throws IOException {
    each(
        files,
        file -> {
          if (!matches.containsKey(file)) {
            step.accept(file);
          }
        });
  }

  @Nullable Match of(SourceFile file) {
    return matches.get(file);
  }

  @Nullable SourceFile at(String path) {
    return byPath.get(path);
  }

  boolean isTaken(KnownFile file) {
    return taken.contains(file);
  }

  Set<SourceFile> postponed() {
    return postponed;
  }

  Set<SourceFile> changed() {
    return changed;
  }

  /** Whether every file was examined, so that an unmatched known file is really missing. */
  boolean isComplete() {
    return postponed.isEmpty() && changed.isEmpty();
  }

  /** Whether reading an edited file again is right, or has been asked for. */
  boolean rereadsEdits() {
    return hasKeys || connector.rereadEdited();
  }

  /** Whether a file that does not match a known one still has the same first record. */
  boolean keepsFirstRecord(SourceFile file, KnownFile before) throws IOException {
    if (before.proof() == null) {
      return file.probe().fit(before, false) == Fit.FIRST_SPLIT;
    }
    return before.firstRecord().isEmpty()
        ? !before.prefixHash().isEmpty() && before.prefixHash().equals(file.prefixHash())
        : before.firstRecord().equals(OpenSplit.firstRecord(file, connector));
  }

  /** Whether rotation has moved a known file, so that the file at its path is no edit of it. */
  boolean isRotated(KnownFile before) throws IOException {
    for (SourceFile file : byPath.values()) {
      if (!matches.containsKey(file)
          && !file.found().path().equals(before.path())
          && RotationNames.leads(before.path(), file.found().path())
          && file.probe().fit(before, true) == Fit.WHOLE
          && !isBackup(file, before)) {
        return true;
      }
    }
    return false;
  }

  private void matchBySizeAndTime(SourceFile file) {
    for (KnownFile before : known.at(file.found().path())) {
      if (before.matchesSizeAndTime(file.found()) && mayStayAtItsPath(before)) {
        file.matchBySizeAndTime(before.prefixHash());
        put(file, new Match(before, Check.SIZE_AND_TIME, now));
        return;
      }
    }
  }

  private void tryOwnPath(SourceFile file) throws IOException {
    if (matches.containsKey(file) || triedAtOwnPath.contains(file)) {
      return;
    }
    for (KnownFile before : known.at(file.found().path())) {
      if (taken.contains(before) || !mayStayAtItsPath(before)) {
        continue;
      }
      IdentifiedFile last = earlier.get(before.name());
      boolean isThorough = last == null || isDueForHashing(file, before, last);
      boolean isSame =
          before.hasRecords()
              ? mayBe(file, before) && file.probe().fit(before, isThorough) == Fit.WHOLE
              : before.proof() == null || before.prefixHash().equals(file.prefixHash());
      if (isSame) {
        put(
            file,
            isThorough || last == null
                ? new Match(before, Check.HASHED, now)
                : new Match(before, Check.SAMPLED, last.checkedAt()));
        break;
      }
    }
    triedAtOwnPath.add(file);
  }

  /**
   * A quick filter, as thousands of rotated logs may have had one path. The latest always passes,
   * because other flags or a longer first line can change a file's prefix hash.
   */
  private boolean mayBe(SourceFile file, KnownFile before) throws IOException {
    return !known.isSuperseded(before) || before.prefixHash().equals(file.prefixHash());
  }

  /**
   * In a table with a key, a file that gets its old content back is read again, to undo the version
   * in between.
   */
  private boolean mayStayAtItsPath(KnownFile before) {
    return !(hasKeys && known.isSuperseded(before));
  }

  private boolean isDueForHashing(SourceFile file, KnownFile before, IdentifiedFile last) {
    FoundFile was = last.file().found();
    boolean grows =
        was.inode() != null
            && Objects.equals(was.inode(), file.found().inode())
            && file.found().size() > was.size();
    return !grows
        || before.bytesRead() <= ALWAYS_HASHED_BYTES
        || now - last.checkedAt() >= before.bytesRead() / HASHED_BYTES_PER_MILLI;
  }

  private void tryMove(SourceFile file, Fit wanted) throws IOException {
    FoundFile found = file.found();
    List<KnownFile> candidates =
        known.moveCandidates(file, taken).stream()
            .filter(
                before -> found.place() == Place.DEPARTED || !before.path().equals(found.path()))
            .toList();
    if (wanted == Fit.WHOLE) {
      file.probe().prepare(candidates);
    }
    for (KnownFile before : candidates) {
      if ((wanted == Fit.SHORTER && !mayBeOlderCopy(file, before))
          || file.probe().fit(before, true) != wanted) {
        continue;
      }
      SourceFile there = byPath.get(before.path());
      if (there != null) {
        tryOwnPath(there);
      }
      if (!taken.contains(before) && !isBackup(file, before)) {
        put(file, new Match(before, wanted == Fit.WHOLE ? Check.HASHED : Check.OLDER_COPY, now));
        return;
      }
    }
  }

  /**
   * Between logrotate's copy and its truncation a log can gain lines. If those were read, the copy
   * has less than the table, and no hash can prove what it is.
   */
  static boolean mayBeOlderCopy(SourceFile file, KnownFile before) throws IOException {
    SplitProof.Stamp stamp = before.stamp();
    String path = file.found().path();
    return stamp != null
        && stamp.prefixHash().equals(file.prefixHash())
        && file.found().modified() <= stamp.modified()
        && (RotationNames.origins(path).contains(before.path())
            || hasMovedWithItsFolder(before, path));
  }

  private static boolean hasMovedWithItsFolder(KnownFile before, String path) {
    return FileListing.isLocal(before.path())
        && RotationNames.origins(RotationNames.nameOf(path))
            .contains(RotationNames.nameOf(before.path()))
        && !Files.exists(Path.of(before.path()).resolveSibling(""));
  }

  /**
   * Whether a file with a known file's bytes is only an editor's backup, which must not hide the
   * edit. A rotated log can look the same if all logs open with one line, but it has a rotation's
   * name.
   */
  private boolean isBackup(SourceFile file, KnownFile before) throws IOException {
    SourceFile there = byPath.get(before.path());
    if (rereadsEdits()
        || there == null
        || matches.containsKey(there)
        || !keepsFirstRecord(there, before)) {
      return false;
    }
    for (KnownFile other : known.moveCandidates(there, taken)) {
      if (there.probe().fit(other, true) == Fit.WHOLE) {
        return false;
      }
    }
    return file.found().place() == Place.DEPARTED
        || !RotationNames.leads(before.path(), file.found().path())
        || there.sharesMuchWith(file);
  }

  private void put(SourceFile file, Match match) {
    matches.put(file, match);
    taken.add(match.known());
  }

  private static List<SourceFile> in(Place place, List<SourceFile> files) {
    return files.stream().filter(file -> file.found().place() == place).toList();
  }
}
