package dev.calve.internal.ledger;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What a bundle's rows rest on, beside their records.
 *
 * @param tables the list that they were decoded for, in order of name; empty for any other
 *     destination
 * @param lookups the snapshots that they were looked up in, each as {@code TABLE@ID}
 */
public record Basis(List<String> tables, SortedSet<String> lookups) {

  /** Null if there is neither. */
  public static @Nullable Basis of(List<String> tables, Set<String> lookups) {
    return tables.isEmpty() && lookups.isEmpty()
        ? null
        : new Basis(tables.stream().sorted().toList(), new TreeSet<>(lookups));
  }

  public static SortedSet<String> lookupsOf(Iterable<Bundle> bundles) {
    SortedSet<String> all = new TreeSet<>();
    bundles.forEach(
        bundle ->
            Optional.ofNullable(bundle.basis()).ifPresent(basis -> all.addAll(basis.lookups)));
    return all;
  }
}
