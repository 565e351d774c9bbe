package dev.calve.internal.ledger.mirror;

import static java.util.Objects.requireNonNullElse;

import dev.calve.internal.ledger.LogPoint;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One table of a database, and how it is being mirrored.
 *
 * @param identity changes whenever the log cannot lead from the old rows to the new ones
 * @param layout the newest. Null before the first copy, and for a mirror that 0.1.0 has left.
 * @param earlier set while the log may still have changes of the definition before
 * @param outdated why it needs a new copy, as a clause; null if it does not, or that has begun
 * @param truncated whether the table was emptied in a part of the log that is skipped
 * @param problem why it cannot be mirrored for now, with the remedy
 * @param leavesAt set if the table is gone, though the log may have changes for it up to here
 * @param numbers what each column with no fixed scale has been seen to need, by its number
 */
public record Mirror(
    TableName name,
    String identity,
    @Nullable TableLayout layout,
    @Nullable Earlier earlier,
    @Nullable String outdated,
    boolean truncated,
    @Nullable TableCopy copy,
    @Nullable String problem,
    @Nullable LogPoint leavesAt,
    Map<Integer, NumberSize> numbers) {
  public Mirror {
    numbers = requireNonNullElse(numbers, Map.of());
  }

  /**
   * The layout before the newest, and the point by which the log has left it.
   *
   * @param isPassed whether the log has got to a definition between that one and the newest
   */
  public record Earlier(TableLayout layout, LogPoint until, boolean isPassed) {}

  public static Mirror ofNew(TableName name, String identity) {
    return new Mirror(name, identity, null, null, "it is new", false, null, null, null, Map.of());
  }

  /** Whether readers see the log's changes as they are committed. */
  public boolean followsLog() {
    return layout != null && outdated == null && copy == null && problem == null;
  }

  public boolean appends() {
    return layout != null && layout.target().mode() == TableLayout.Mode.APPEND;
  }

  public Mirror withIdentity(String other, Map<Integer, NumberSize> sizes) {
    return new Mirror(
        name, other, layout, earlier, outdated, truncated, copy, problem, leavesAt, sizes);
  }

  public Mirror withLayout(TableLayout next, @Nullable Earlier before) {
    return new Mirror(
        name, identity, next, before, outdated, truncated, copy, problem, leavesAt, numbers);
  }

  /** Gives up any copy that is under way. */
  public Mirror outdatedBy(String why) {
    return new Mirror(
        name,
        identity,
        layout,
        appends() ? earlier : null,
        why,
        truncated,
        null,
        problem,
        leavesAt,
        numbers);
  }

  /** For a mirror whose Iceberg table is gone. */
  public Mirror withoutTable() {
    return new Mirror(
        name,
        identity,
        null,
        null,
        "its Iceberg table was dropped",
        false,
        null,
        problem,
        leavesAt,
        numbers);
  }

  public Mirror withTruncate() {
    return new Mirror(
        name, identity, layout, earlier, outdated, true, copy, problem, leavesAt, numbers);
  }

  public Mirror copying(TableCopy next) {
    return new Mirror(name, identity, layout, earlier, null, truncated, next, null, null, numbers);
  }

  public Mirror copied() {
    return new Mirror(name, identity, layout, earlier, null, false, null, null, leavesAt, numbers);
  }

  public Mirror needing(Map<Integer, NumberSize> sizes) {
    Map<Integer, NumberSize> all = new HashMap<>(numbers);
    sizes.forEach((column, size) -> all.merge(column, size, NumberSize::and));
    return new Mirror(
        name, identity, layout, earlier, outdated, truncated, copy, problem, leavesAt, all);
  }

  public Mirror withProblem(@Nullable String why) {
    return new Mirror(
        name, identity, layout, earlier, outdated, truncated, copy, why, leavesAt, numbers);
  }

  public Mirror leavingAt(@Nullable LogPoint point) {
    return new Mirror(
        name, identity, layout, earlier, outdated, truncated, copy, problem, point, numbers);
  }
}
