package dev.calve.internal.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.calve.internal.config.Parallel;
import dev.calve.internal.config.StoredJson;
import dev.calve.internal.table.Manifest;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.Stores;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Staged files whose positions are committed, but which readers must not see yet: those of a
 * database's transaction that has not ended, and those of a copy that is not whole.
 *
 * @param shown the mirrors have all transactions before this point, and no part of a later one
 * @param copies the id of the copy that is under way, by table
 * @param lost the tables that take nothing until they are copied again, as files for them are gone
 * @param stored the older files, once they are too many for the ledger
 * @param files in the order in which they came
 */
public record Held(
    @Nullable LogPoint shown,
    Map<String, String> copies,
    Set<String> lost,
    Stored stored,
    List<Staged> files) {
  public static final Held NONE = new Held(null, Map.of(), Set.of(), Stored.NONE, List.of());

  /** Ends the name of each stored list. */
  public static final String EXTENSION = ".held";

  private static final int VERSION = 1;

  private record StoredList(List<Staged> files) {}

  /**
   * Lists of held files beside the anchor's metadata.
   *
   * @param lists their locations, oldest first
   * @param tables those that the files are for
   * @param hasTransaction whether some wait only for the end of a transaction
   */
  public record Stored(List<String> lists, Set<String> tables, boolean hasTransaction) {
    public static final Stored NONE = new Stored(List.of(), Set.of(), false);

    /** Writes one more list. */
    public Stored with(PinnedTable anchor, List<Staged> files) {
      String location = Manifest.newLocation(anchor, EXTENSION);
      Stores.write(
          anchor.table(),
          location,
          StoredJson.write(VERSION, new StoredList(files)).getBytes(UTF_8));
      return new Stored(
          Stream.concat(lists.stream(), Stream.of(location)).toList(),
          Stream.concat(tables.stream(), files.stream().map(Staged::table)).collect(toSet()),
          hasTransaction || !files.stream().allMatch(each -> each.is(CopyPart.Kind::hasRows)));
    }

    /** All the files in order, or nothing if a list is gone. */
    public Optional<List<Staged>> read(PinnedTable anchor) {
      Map<String, List<Staged>> found = new ConcurrentHashMap<>();
      Parallel.forEach(
          lists,
          Parallel.IO_THREADS,
          list ->
              Stores.readText(anchor.table(), list)
                  .ifPresent(
                      json ->
                          found.put(
                              list,
                              StoredJson.read(list, VERSION, StoredList.class, json).files())));
      return found.size() < lists.size()
          ? Optional.empty()
          : Optional.of(
              lists.stream().flatMap(list -> requireNonNull(found.get(list)).stream()).toList());
    }
  }

  /** The locations of all the lists that it needs. */
  Stream<String> lists(PinnedTable anchor) {
    return Stream.concat(
        stored.lists.stream(),
        Stream.concat(stored.read(anchor).orElse(List.of()).stream(), files.stream())
            .flatMap(Staged::lists));
  }
}
