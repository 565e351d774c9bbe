package dev.calve.internal.source.files;

import dev.calve.internal.source.ReaderView;
import dev.calve.internal.source.files.FoundFile.Place;
import dev.calve.internal.source.files.IdentifiedFile.Check;
import dev.calve.option.Format;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Lists the input for one reader, and gives each file the name that the ledger has for it.
 *
 * <p>A file keeps its first name for good, so a move changes no position, and the ledger lets each
 * range commit once. But a file must never get two names. So files are assigned to readers by a
 * property that a move keeps, and not by path: the reader that has uncommitted rows of a file is
 * then the one that finds it under its new path.
 */
final class FileIdentities implements Closeable {
  private static final Pattern HAS_EXTENSION = Pattern.compile("\\.\\p{Alpha}\\w*$");

  private final FileConnector connector;
  private final LongSupplier clock;
  private final ProbeBudget budget;
  private final HeldFiles held;
  private final long startedAt;
  private List<FoundFile> found = List.of();
  private Map<String, SourceFile> byPath = Map.of();
  private Map<FileName, IdentifiedFile> earlier = Map.of();

  FileIdentities(FileConnector connector, LongSupplier clock) {
    this.connector = connector;
    this.clock = clock;
    this.budget = new ProbeBudget(clock);
    this.held = new HeldFiles(connector, budget);
    this.startedAt = clock.getAsLong();
  }

  /**
   * The hash that assigns a file to a reader: of a local file's prefix, or of an object's size,
   * because opening every object in every reader would cost too much.
   */
  static int spread(String path, String prefixHash, long size) {
    if (!FileListing.isLocal(path)) {
      return Long.hashCode(size * 0x9E3779B97F4A7C15L);
    }
    return (prefixHash.isEmpty() ? path : prefixHash).hashCode();
  }

  /**
   * Lists, or with {@code isFresh} false only goes on with the files of the last listing.
   *
   * @param needed the inodes of the files with records that are not yet in the table
   * @param emitted the furthest positions that this reader has emitted in streams that the ledger
   *     lacks
   */
  Listing list(ReaderView view, boolean isFresh, Set<Object> needed, KnownFiles emitted)
      throws IOException {
    long start = clock.getAsLong();
    if (isFresh) {
      found = FileListing.find(connector.input(), connector.watch());
    }
    long now = clock.getAsLong();
    List<SourceFile> files = files(isFresh, needed, now);
    budget.start(now - start);
    try {
      return identify(files, view, emitted, now);
    } finally {
      budget.stop();
    }
  }

  @Override
  public void close() throws IOException {
    held.close();
  }

  private List<SourceFile> files(boolean isFresh, Set<Object> needed, long now) throws IOException {
    Map<String, SourceFile> next = new HashMap<>();
    for (FoundFile file : found) {
      SourceFile before = byPath.get(file.path());
      next.put(
          file.path(),
          before == null
              ? new SourceFile(file, connector, budget, null, now)
              : isFresh ? before.relisted(file, now) : before);
    }
    byPath = next;
    List<SourceFile> files = new ArrayList<>(next.values());
    if (connector.watch()) {
      files.addAll(held.follow(found, needed, now));
    }
    files.removeIf(file -> file.found().size() == 0);
    // Files are read by name, but rotated logs oldest first, so that a key's latest row wins.
    Map<SourceFile, String> logs = new HashMap<>();
    files.forEach(file -> logs.put(file, logOf(file.found().path())));
    files.sort(
        Comparator.<SourceFile, String>comparing(logs::get)
            .thenComparing(file -> file.found().place() != Place.DEPARTED && isCurrent(file, logs))
            .thenComparingLong(file -> file.found().modified())
            .thenComparing(file -> file.found().path()));
    return files;
  }

  private static boolean isCurrent(SourceFile file, Map<SourceFile, String> logs) {
    return file.found().path().equals(logs.get(file));
  }

  private String logOf(String path) {
    String log = RotationNames.logOf(path);
    return log != null && (byPath.containsKey(log) || HAS_EXTENSION.matcher(log).find())
        ? log
        : path;
  }

  private Listing identify(List<SourceFile> files, ReaderView view, KnownFiles emitted, long now)
      throws IOException {
    KnownFiles known = KnownFiles.of(view);
    // A log of changes keeps each change as a row, with a key or without.
    boolean hasKeys = view.hasKeys() && connector.format().format() != Format.DEBEZIUM;
    FileMatcher matcher = new FileMatcher(connector, known, files, earlier, hasKeys, now);
    List<SourceFile> own = relevantTo(files, view, matcher);
    matcher.match(own);

    NewFiles newFiles = new NewFiles(connector, known, emitted, matcher, files, earlier, now);
    RotatedLogs logs =
        new RotatedLogs(known, files, connector.watch() ? startedAt : Long.MAX_VALUE);
    matcher.eachUnmatched(own, newFiles::keepName);
    for (Place place : Place.values()) {
      matcher.eachUnmatched(
          own.stream().filter(file -> file.found().place() == place).toList(),
          file -> {
            if (place == Place.INPUT) {
              newFiles.admit(file);
            } else if (held.holds(file.found()) || logs.wasInInput(file.found())) {
              newFiles.admitFromOutside(file);
            }
          });
    }

    Map<FileName, IdentifiedFile> byName = new LinkedHashMap<>();
    matcher.each(
        files,
        file -> {
          IdentifiedFile identified =
              identified(file, matcher.of(file), newFiles.nameOf(file), known, now);
          if (identified != null) {
            byName.put(identified.name(), identified);
            file.stopWaiting();
          }
        });
    Map<FileName, IdentifiedFile> kept =
        new LinkedHashMap<>(matcher.isComplete() ? Map.of() : earlier);
    kept.putAll(byName);
    earlier = kept;
    return new Listing(files, byName, known, matcher, newFiles);
  }

  /** The files in which this reader has or had a split, and any that could pass for them. */
  private List<SourceFile> relevantTo(List<SourceFile> files, ReaderView view, FileMatcher matcher)
      throws IOException {
    Set<String> prefixHashes = new HashSet<>();
    Set<String> paths = new HashSet<>();
    for (IdentifiedFile identified : earlier.values()) {
      if (ownsASplit(identified.spread(), identified.length(), view)) {
        prefixHashes.add(identified.file().prefixHashIfKnown());
        paths.add(identified.file().found().path());
      }
    }
    matcher.eachUnmatched(
        files,
        file -> {
          if (ownsASplit(spread(file), file.found().size(), view)) {
            prefixHashes.add(file.prefixHashIfKnown());
            paths.add(file.found().path());
          }
        });
    prefixHashes.remove(null);
    prefixHashes.remove(PrefixHash.NONE);
    return files.stream()
        .filter(
            f -> paths.contains(f.found().path()) || prefixHashes.contains(f.prefixHashIfKnown()))
        .toList();
  }

  private boolean ownsASplit(int spread, long length, ReaderView view) {
    int next = spread;
    for (long start = 0; start < length; start += connector.splitBytes()) {
      if (view.isOwn().test(next++)) {
        return true;
      }
    }
    return false;
  }

  private static int spread(SourceFile file) throws IOException {
    FoundFile found = file.found();
    return spread(
        found.path(), found.isLocal() ? file.prefixHash() : PrefixHash.NONE, found.size());
  }

  private @Nullable IdentifiedFile identified(
      SourceFile file,
      FileMatcher.@Nullable Match match,
      @Nullable FileName newName,
      KnownFiles known,
      long now)
      throws IOException {
    FoundFile found = file.found();
    int serial = known.nextSerial(found.path());
    if (match == null) {
      return newName == null
          ? null
          : new IdentifiedFile(
              newName,
              file,
              null,
              Check.HASHED,
              now,
              serial,
              length(file),
              spread(file),
              file.isFinal());
    }
    KnownFile before = match.known();
    boolean keepsSerial =
        before.path().equals(found.path())
            && (found.place() == Place.DEPARTED || !known.isSuperseded(before));

    return new IdentifiedFile(
        before.name(),
        file,
        before,
        match.check(),
        match.checkedAt(),
        keepsSerial ? before.serial() : serial,
        length(file, match),
        spread(file),
        file.isFinal());
  }

  /** A file without records needs only its first split, which tells what is wrong with it. */
  private long length(SourceFile file) {
    long size = file.found().size();
    return PrefixHash.NONE.equals(file.prefixHashIfKnown())
        ? Math.min(size, connector.splitBytes())
        : size;
  }

  /** A file that was read in splits keeps them when it is compressed. */
  private long length(SourceFile file, FileMatcher.Match match) throws IOException {
    KnownFile known = match.known();
    if (!known.hasRecords()) {
      return length(file);
    }
    if (match.check() == Check.OLDER_COPY) {
      return file.probe().length();
    }
    if (!IdentifiedFile.isSplit(known, known.proof() == null && file.probe().isPlain())) {
      return Math.min(file.found().size(), connector.splitBytes());
    }
    return match.check() == Check.SIZE_AND_TIME && known.stopReason() == StopReason.END_OF_FILE
        ? Math.max(file.found().size(), known.bytesRead())
        : file.probe().length();
  }
}
