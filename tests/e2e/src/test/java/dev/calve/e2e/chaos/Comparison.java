package dev.calve.e2e.chaos;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import java.util.Collection;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/** The rows that a table must have and those that it has, in any order. */
record Comparison(String table, Collection<?> expected, Collection<?> found) {
  private static final int EXAMPLES = 5;
  private static final int EXAMPLE_LENGTH = 2_000;

  /** Empty if the table has each row exactly as often as it must. */
  Optional<String> difference() {
    Multiset<Object> missing = without(expected, found);
    Multiset<Object> surplus = without(found, expected);
    return missing.isEmpty() && surplus.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "%s lacks %d of %d rows%s%nand has %d too many%s"
                .formatted(
                    table,
                    missing.size(),
                    expected.size(),
                    examples(missing),
                    surplus.size(),
                    examples(surplus)));
  }

  private static Multiset<Object> without(Collection<?> all, Collection<?> some) {
    return Multisets.difference(HashMultiset.<Object>create(all), HashMultiset.create(some));
  }

  private static String examples(Multiset<Object> rows) {
    return rows.stream()
        .map(
            row ->
                "\n  "
                    + StringUtils.abbreviate(row.toString().replace("\n", "\\n"), EXAMPLE_LENGTH))
        .sorted()
        .limit(EXAMPLES)
        .collect(Collectors.joining());
  }
}
