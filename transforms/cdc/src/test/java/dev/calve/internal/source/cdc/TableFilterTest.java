package dev.calve.internal.source.cdc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.calve.internal.ledger.mirror.TableName;
import java.util.List;
import org.junit.jupiter.api.Test;

class TableFilterTest {
  private static final List<TableName> TABLES =
      List.of(
          new TableName("public", "Orders"),
          new TableName("public", "orders_old"),
          new TableName("audit", "orders"),
          new TableName("audit", "a.b"));

  @Test
  void nameWithNoDotIsInTheDefaultNamespace() {
    assertThat(matching("orders")).containsExactly("public.Orders");
    assertThat(matching("*")).containsExactly("public.Orders", "public.orders_old");
  }

  @Test
  void exclusionWinsWhereverItStands() {
    assertThat(matching("!*_old,*.orders*")).containsExactly("public.Orders", "audit.orders");
  }

  @Test
  void onlyTheStarIsSpecial() {
    assertThat(matching("audit.a.b")).containsExactly("audit.a.b");
    assertThat(matching("audit.orde.s,order_,order[s],order%")).isEmpty();
  }

  @Test
  void exclusionsAloneAreRefused() {
    assertThatThrownBy(() -> TableFilter.parse("!orders")).hasMessageContaining("write *,!NAME");
  }

  private static List<String> matching(String patterns) {
    TableFilter filter = TableFilter.parse(patterns);
    return TABLES.stream()
        .filter(table -> filter.matches(table, "public"))
        .map(TableName::toString)
        .toList();
  }
}
