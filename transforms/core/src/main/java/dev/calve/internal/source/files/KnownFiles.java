package dev.calve.internal.source.files;

import dev.calve.internal.format.FolderColumns;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.ledger.StreamKind;
import dev.calve.internal.source.ReaderView;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** All files that have positions, in the table or on their way to it, and ways to find them. */
final class KnownFiles {
  /** Of the files that share one trait, such as a first record, only the newest are compared. */
  private static final int MAX_CANDIDATES = 100;

  private final Map<FileName, KnownFile> byName = new HashMap<>();
  private final Map<String, List<KnownFile>> byPath = new HashMap<>();

  /** An index by properties that survive a move, built when first needed. */
  private @Nullable Map<List<Object>, List<KnownFile>> byTrait;

  KnownFiles(Map<String, Position> positions) {
    positions.forEach(
        (stream, position) -> {
          if (StreamKind.of(stream) == StreamKind.FILE && !position.isStart()) {
            byName
                .computeIfAbsent(FileName.of(stream), KnownFile::new)
                .add(FileName.startOf(stream), position);
          }
        });
    byName.values().forEach(file -> add(byPath, file.path(), file));
    Comparator<KnownFile> latestFirst =
        Comparator.comparingInt(KnownFile::serial)
            .reversed()
            .thenComparing(file -> file.name().stream(0));
    byPath.values().forEach(files -> files.sort(latestFirst));
  }

  static KnownFiles of(ReaderView view) {
    Map<String, Position> positions = view.all();
    view.unsettled()
        .forEach(
            (stream, end) ->
                positions.merge(stream, end, (ledger, own) -> ledger.isBefore(own) ? own : ledger));
    return new KnownFiles(positions);
  }

  Collection<KnownFile> all() {
    return byName.values();
  }

  @Nullable KnownFile named(FileName name) {
    return byName.get(name);
  }

  /** The files that were last seen at a path, the latest first. */
  List<KnownFile> at(String path) {
    return byPath.getOrDefault(path, List.of());
  }

  /** Whether another file with records has had its path since. */
  boolean isSuperseded(KnownFile file) {
    return at(file.path()).stream()
        .anyMatch(other -> other.serial() > file.serial() && other.hasRecords());
  }

  /** The serial of the next file to have this path. */
  int nextSerial(String path) {
    return at(path).isEmpty() ? 0 : at(path).get(0).serial() + 1;
  }

  List<KnownFile> withPrefixHash(String prefixHash) {
    return with(List.of("beginning", prefixHash));
  }

  /** The known files that may have been moved to this one, the furthest read first. */
  List<KnownFile> moveCandidates(SourceFile file, Set<KnownFile> taken) throws IOException {
    if (byName.isEmpty()) {
      return List.of();
    }
    FoundFile found = file.found();
    List<FolderColumns.Column> folders = FolderColumns.of(found.path());
    List<List<Object>> traits =
        new ArrayList<>(traits(found.path(), file.prefixHash(), found.size(), found.modified()));
    traits.addAll(oldTraits(found.path(), found.size()));
    Set<KnownFile> all = new LinkedHashSet<>();
    for (List<Object> trait : traits) {
      with(trait).stream()
          .filter(known -> !taken.contains(known))
          .limit(MAX_CANDIDATES)
          .forEach(all::add);
    }
    for (String origin : RotationNames.origins(found.path())) {
      at(origin).stream()
          .filter(known -> known.proof() == null && !taken.contains(known))
          .forEach(all::add);
    }
    return all.stream()
        .filter(known -> known.hasRecords() && FolderColumns.of(known.path()).equals(folders))
        .sorted(
            Comparator.comparingLong(KnownFile::bytesRead)
                .reversed()
                .thenComparing(known -> !tail(known.path()).equals(tail(found.path())))
                .thenComparing(known -> known.name().stream(0)))
        .toList();
  }

  private List<KnownFile> with(List<Object> trait) {
    if (byTrait == null) {
      byTrait = new HashMap<>();
      Comparator<KnownFile> newestFirst =
          Comparator.comparingLong(KnownFiles::modified)
              .reversed()
              .thenComparing(file -> file.name().path())
              .thenComparing(file -> file.name().tag());
      for (KnownFile file : byName.values().stream().sorted(newestFirst).toList()) {
        for (List<Object> each : traits(file)) {
          add(byTrait, each, file);
        }
      }
    }
    return byTrait.getOrDefault(trait, List.of());
  }

  private static long modified(KnownFile file) {
    SplitProof.Stamp stamp = file.stamp();
    return stamp == null ? 0 : stamp.modified();
  }

  private static List<List<Object>> traits(KnownFile file) {
    SplitProof.Stamp stamp = file.stamp();
    if (stamp != null) {
      return traits(file.path(), stamp.prefixHash(), stamp.size(), stamp.modified());
    }
    SplitPosition last = file.parts().get(file.parts().size() - 1).bookmark();
    return oldTraits(file.path(), EndMarker.size(last.endMarker()).orElse(last.offset()));
  }

  /** Size and time find a file whose new extension changes its format, and so its prefix hash. */
  private static List<List<Object>> traits(
      String path, String prefixHash, long size, long modified) {
    List<Object> stamp = List.of("stamp", size, modified);
    return prefixHash.isEmpty()
        ? List.of(stamp)
        : List.of(
            List.of("beginning", prefixHash),
            List.of("beginning and size", prefixHash, size),
            List.of("beginning and name", prefixHash, RotationNames.nameOf(path)),
            List.of("beginning and tail", prefixHash, tail(path)),
            stamp);
  }

  /** Release 0.1.0 stored no prefix hash, so its files are sought by their sizes and names. */
  private static List<List<Object>> oldTraits(String path, long size) {
    List<FolderColumns.Column> folders = FolderColumns.of(path);
    List<List<Object>> traits = new ArrayList<>();
    traits.add(List.of("size", size, folders));
    traits.add(List.of("tail", tail(path), folders));
    traits.add(List.of("name", RotationNames.nameOf(path), folders));
    // A log is sought by its own name, and by those that it may have had before it was rotated.
    traits.add(List.of("log", RotationNames.nameOf(path), folders));
    for (String origin : RotationNames.origins(path)) {
      traits.add(List.of("log", RotationNames.nameOf(origin), folders));
    }
    return traits;
  }

  /** The file's name, and its folder's. */
  private static String tail(String path) {
    return path.substring(path.lastIndexOf('/', path.lastIndexOf('/') - 1) + 1);
  }

  private static <K> void add(Map<K, List<KnownFile>> index, K key, KnownFile file) {
    index.computeIfAbsent(key, any -> new ArrayList<>(1)).add(file);
  }
}
