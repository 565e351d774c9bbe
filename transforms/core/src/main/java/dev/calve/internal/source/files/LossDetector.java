package dev.calve.internal.source.files;

import dev.calve.internal.format.text.StoredFile.ChangedException;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.source.DataLoss;
import dev.calve.internal.source.ReaderView;
import dev.calve.internal.source.files.FoundFile.Place;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/**
 * Detects files that disappeared before all their records were committed. One listing can miss a
 * file that is being renamed, so a file must be missing from two.
 */
final class LossDetector {
  /** A stream that is no longer listed, and how far this reader had got in it. */
  private record Unlisted(FileSplit split, boolean isUnread, Position position) {}

  private final FileConnector connector;
  private final Map<String, Unlisted> unlisted = new HashMap<>();

  /** Files that were listed, but not yet looked into. */
  private final Set<FoundFile> unopened = new HashSet<>();

  private Set<String> missingOnce = Set.of();
  private int listings;

  LossDetector(FileConnector connector) {
    this.connector = connector;
  }

  void noteUnlisted(FileSplit split, boolean isUnread, Position position) {
    unlisted.put(split.stream(), new Unlisted(split, isUnread, position));
  }

  /** Whether a file was missing from the last listing, so that another must confirm its loss. */
  boolean needsConfirmation() {
    return !missingOnce.isEmpty();
  }

  /**
   * Fails or warns for each lost file, by {@code --onDataLoss}. Returns the known files whose
   * unread rest is skipped from now on.
   */
  List<KnownFile> findLost(Listing listing, ReaderView view) throws IOException {
    listing.matcher().postponed().forEach(file -> unopened.add(file.found()));
    if (!connector.watch()) {
      // Under --watch such a file is mostly an upload that has just been given its name.
      listing.matcher().changed().forEach(file -> unopened.add(file.found()));
    }
    if (!listing.matcher().isComplete()) {
      return List.of();
    }
    Set<Object> traits = traits(listing);
    unopened.removeIf(
        file ->
            file.place() != Place.INPUT
                || traits.contains(trait(file))
                || listing.matcher().at(file.path()) != null);
    Set<String> missing = new TreeSet<>();
    unopened.forEach(file -> missing.add(file.path()));
    for (Unlisted stream : List.copyOf(unlisted.values())) {
      if (isLost(stream, listing, traits)) {
        missing.add(stream.split().path());
      } else if (!view.unsettled().containsKey(stream.split().stream())) {
        unlisted.remove(stream.split().stream());
      }
    }
    // Only the first listings check for these. Later, other readers may have uncommitted rows, and
    // the ledger alone would show their files as unfinished.
    List<KnownFile> unfinished = listings++ < 2 ? unfinished(listing, view) : new ArrayList<>();
    unfinished.forEach(file -> missing.add(file.path()));

    Set<String> lost = new TreeSet<>(missing);
    lost.retainAll(missingOnce);
    for (String path : lost) {
      DataLoss.report(
          connector.onDataLoss(),
          "the remaining records of " + path,
          "the file was deleted, replaced or moved out of --input before they were committed");
    }
    missing.removeAll(lost);
    missingOnce = missing;
    unopened.removeIf(file -> lost.contains(file.path()));
    unlisted.values().removeIf(stream -> lost.contains(stream.split().path()));
    unfinished.removeIf(file -> !lost.contains(file.path()));
    return unfinished;
  }

  private static boolean isLost(Unlisted stream, Listing listing, Set<Object> traits) {
    IdentifiedFile identified = stream.split().identified();
    String prefixHash = identified.file().prefixHashIfKnown();
    if (listing.identified().containsKey(identified.name()) || PrefixHash.NONE.equals(prefixHash)) {
      return false;
    }
    KnownFile known = listing.known().named(identified.name());
    if (known == null) {
      // Nothing of it is committed, so it is not lost if its content is listed under another path.
      FoundFile found = identified.file().found();
      return !traits.contains(found.isLocal() ? prefixHash : trait(found));
    }
    SplitProof.Stamp stamp = known.stamp();
    boolean isWhole =
        stamp != null
            && !known.isUnfinished()
            && (stamp.size() == identified.file().found().size()
                || identified.check() == IdentifiedFile.Check.OLDER_COPY);
    KnownFile.Part part = known.part(stream.split().start());
    boolean isUncommitted =
        (part == null ? Position.START : part.position()).isBefore(stream.position());
    return (stream.isUnread() || isUncommitted) && !isWhole && !listing.newFiles().isEdited(known);
  }

  /** The files that an earlier job was reading when it ended, and that are gone. */
  private List<KnownFile> unfinished(Listing listing, ReaderView view) throws IOException {
    List<KnownFile> files = new ArrayList<>();
    for (KnownFile file : listing.known().all()) {
      if (file.isUnfinished()
          && view.isOwn().test(spread(file))
          && !listing.matcher().isTaken(file)
          && !listing.known().isSuperseded(file)
          && FileListing.isUnder(connector.input(), file.path())) {
        SourceFile there = listing.matcher().at(file.path());
        if (there == null
            ? !FileListing.hasContent(file.path())
            : !mayBeEdit(there, file, listing)) {
          files.add(file);
        }
      }
    }
    return files;
  }

  private static boolean mayBeEdit(SourceFile file, KnownFile before, Listing listing)
      throws IOException {
    try {
      return listing.matcher().keepsFirstRecord(file, before);
    } catch (ChangedException e) {
      return false;
    }
  }

  static int spread(KnownFile file) {
    long size = Objects.requireNonNull(file.stamp()).size();
    return FileIdentities.spread(file.path(), file.prefixHash(), size);
  }

  /** The inodes, sizes and prefix hashes by which the listed files are recognised after a move. */
  private static Set<Object> traits(Listing listing) {
    Set<Object> traits = new HashSet<>();
    for (SourceFile file : listing.files()) {
      traits.add(trait(file.found()));
      traits.add(Objects.requireNonNullElse(file.prefixHashIfKnown(), PrefixHash.NONE));
    }
    return traits;
  }

  private static Object trait(FoundFile file) {
    return Objects.requireNonNullElse(file.inode(), file.size());
  }
}
