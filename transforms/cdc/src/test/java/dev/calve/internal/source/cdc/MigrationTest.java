package dev.calve.internal.source.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.internal.ledger.mirror.Definition;
import dev.calve.internal.ledger.mirror.SourceColumn;
import dev.calve.internal.ledger.mirror.SourceType;
import dev.calve.internal.ledger.mirror.TableName;
import dev.calve.internal.source.cdc.database.FoundTable;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MigrationTest {
  /**
   * Each column is its name and its number. Then come the highest number so far, and the one with a
   * default.
   */
  @ParameterizedTest
  @CsvSource({
    "a1 b2, 2, 0, false",
    "a1 c2, 2, 0, false",
    "b1 a2, 2, 0, false",
    "a1, 2, 0, false",
    "a1 b2 c3 d4, 4, 0, false",
    "a1 b2 c3, 3, 3, true",
    "a1 b3, 3, 0, true",
    "a1 b2, 3, 0, true",
    "a1 b2 d4, 4, 0, true"
  })
  void onlyAChangeThatIsProvenNeedsNoCopy(
      String columns, int lastNumber, int filled, boolean isCopied) {
    assertThat(
            Migration.whyCopied(
                    definition("a1 b2", 2, "file 1"),
                    found(definition(columns, lastNumber, "file 1"), filled))
                .isPresent())
        .isEqualTo(isCopied);
  }

  @Test
  void rewrittenTableIsCopiedThoughItsColumnsAreTheSame() {
    assertThat(
            Migration.whyCopied(
                definition("a1", 1, "file 1"), found(definition("a1", 1, "file 2"), 0)))
        .isPresent();
  }

  @Test
  void columnsThatKeepNoNumbersProveNothing() {
    assertThat(
            Migration.whyCopied(definition("a1", 0, "any"), found(definition("b1", 0, "any"), 0)))
        .isPresent();
  }

  static FoundTable found(Definition definition, int filled) {
    return new FoundTable(
        new TableName("shop", "t"), "", definition, Set.of(filled), any -> false, null);
  }

  static Definition definition(String columns, int lastNumber, String fact) {
    return new Definition(
        Arrays.stream(columns.split(" "))
            .map(
                each ->
                    new SourceColumn(
                        each.substring(0, 1),
                        Integer.parseInt(each.substring(1)),
                        "text",
                        SourceType.of(SourceType.Kind.TEXT),
                        null,
                        null,
                        ""))
            .toList(),
        List.of("a"),
        lastNumber,
        new TreeSet<>(Set.of(fact)));
  }
}
