package dev.calve.internal.datafile.rows;

import dev.calve.internal.batch.RowKey;
import dev.calve.internal.config.StoredJson;
import dev.calve.internal.table.Branch;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.ResettableProperties;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The property that lists the files with the versions of a table's deleted keys.
 *
 * @param replaced the files that the last commit merged, and that the next one deletes
 */
public record DeletedVersionFiles(RowKey key, List<Part> parts, List<String> replaced) {
  /** Other engines' orphan removal passes over names that begin with an underscore. */
  public static final String PREFIX = "_calve-deleted-";

  public static final int VERSION = 1;

  public record Part(String location, long keys) {}

  /** Null for a blank property. */
  private static @Nullable DeletedVersionFiles parse(PinnedTable table, String json) {
    return json.isBlank()
        ? null
        : StoredJson.read(
            "the deleted versions of " + table.name(), VERSION, DeletedVersionFiles.class, json);
  }

  /** The files that main and the branches need. The table must not be a branch's view. */
  public static List<String> inUse(PinnedTable whole) {
    return Stream.concat(
            Stream.of(whole), Branch.in(whole.metadata()).stream().map(whole::readOnlyView))
        .flatMap(view -> locations(view).stream())
        .toList();
  }

  public static List<String> locations(PinnedTable table) {
    DeletedVersionFiles files = of(table);
    return files == null ? List.of() : files.parts.stream().map(Part::location).toList();
  }

  public static @Nullable DeletedVersionFiles of(PinnedTable table) {
    return parse(table, table.metadata().property(ResettableProperties.DELETED_VERSIONS, ""));
  }

  /** Whether a file is one of these that this table wrote, and that none of its branches lists. */
  public static boolean isAbandoned(PinnedTable table, String name) {
    return name.startsWith(PREFIX)
        && table.mark().isOn(name)
        && table.metadata().properties().entrySet().stream()
            .filter(
                each ->
                    Branch.unprefixed(each.getKey()).equals(ResettableProperties.DELETED_VERSIONS))
            .flatMap(each -> Stream.ofNullable(parse(table, each.getValue())))
            .flatMap(
                files ->
                    Stream.concat(
                        files.parts.stream().map(Part::location), files.replaced.stream()))
            .noneMatch(location -> location.endsWith(name));
  }
}
