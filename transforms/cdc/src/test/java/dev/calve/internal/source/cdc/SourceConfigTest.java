package dev.calve.internal.source.cdc;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.calve.cdc.ReadDatabase;
import dev.calve.internal.config.BadOptionException;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SourceConfigTest {
  private static final ReadDatabase READ = ReadDatabase.from("mysql://u@127.0.0.1/shop");

  @Test
  void settingsThatNoLongerApplyAreRefusedWithTheirReplacements() {
    assertThatThrownBy(
            () ->
                READ.withProperties(
                    Map.of(
                        "snapshot.mode",
                        "never",
                        "table.include.list",
                        "a",
                        "decimal.handling.mode",
                        "string")))
        .isInstanceOf(BadOptionException.class)
        .hasMessageContainingAll(
            "snapshot.mode in withProperties(...)",
            "calve resync",
            "Use withTables(...)",
            "decimal.handling.mode");
  }

  @Test
  void namesThatReachSqlUnquotedArePlain() {
    assertThatThrownBy(() -> READ.withSlotName("a\"b")).isInstanceOf(BadOptionException.class);
    assertThatThrownBy(() -> READ.withPublicationName("a'; --"))
        .isInstanceOf(BadOptionException.class);
  }

  @Test
  void mySqlHasNoSlot() {
    SourceConfig config =
        new SourceConfig(
            "mysql://u@127.0.0.1/shop",
            TableFilter.parse("*"),
            "calve",
            null,
            SourceProperties.NONE);
    assertThatThrownBy(config::database)
        .hasMessageContaining("--slotName or --publicationName with MySQL");
  }
}
