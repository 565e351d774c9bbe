package dev.calve.internal.source.cdc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.calve.internal.ledger.Bookmark;
import dev.calve.internal.ledger.LogPoint;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.ledger.mirror.Mirror;
import dev.calve.internal.ledger.mirror.MirrorState;
import dev.calve.internal.ledger.mirror.SourceDocuments;
import dev.calve.internal.ledger.mirror.TableName;
import dev.calve.internal.table.CatalogSpec;
import dev.calve.internal.table.SharedCatalog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * What {@link FreezeMirror} left in each version. Users' tables hold the same, so it never changes.
 */
class StoredMirrorTest {
  static final Path STORED = Path.of("src/test/resources/stored");

  /** Before the log is read, in PostgreSQL's log, and in MySQL's. */
  static final List<Bookmark> BOOKMARKS =
      List.of(
          new Bookmark(1, LogPoint.NONE, 0, 2, "", null),
          new Bookmark(3, LogPoint.ofLsn(4), 5, 6, "state", null),
          new Bookmark(
              7, new LogPoint("binlog.000008", 9, "uuid:1-5", null), 10, 11, "state", null));

  static final MirrorState STATE =
      new MirrorState(
          "server", List.of(Mirror.ofNew(new TableName("shop", "orders"), "a")), List.of());

  @TempDir Path folder;

  @Test
  void streamsKeepTheirNames() {
    assertThat(stream("postgresql://u@127.0.0.1/shop")).isEqualTo("postgresql:shop/calve");
    assertThat(stream("mysql://u@127.0.0.1/shop")).isEqualTo("mysql:shop");
  }

  @ParameterizedTest
  @MethodSource("versions")
  void resumePointsAreReadAndOrderedAsBefore(Path version) throws IOException {
    List<Position> stored =
        Files.readAllLines(version.resolve("positions.txt")).stream().map(Position::parse).toList();

    assertThat(stored.stream().map(Bookmark::of)).isEqualTo(BOOKMARKS);
    assertThat(stored)
        .allSatisfy(
            each -> assertThat(Bookmark.of(each).toPosition().parts()).isEqualTo(each.parts()));
  }

  @ParameterizedTest
  @MethodSource("versions")
  void slotIsStillClaimedAndTheMirroredTablesAreKnown(Path version) throws IOException {
    try (SharedCatalog catalog = new SharedCatalog(CatalogSpec.local(folder))) {
      SourceDocuments documents = SourceDocumentsTest.open(catalog);
      String stateId = "";
      for (String line : Files.readAllLines(version.resolve("source-rows.txt"))) {
        String[] row = line.split(" ", 2);
        assertThat(documents.put(row[1])).isEqualTo(row[0]);
        stateId = line.contains("orders") ? row[0] : stateId;
      }

      assertThat(documents.has(Preflight.claimOf("postgresql:shop/calve"))).isTrue();
      assertThat(documents.has(Preflight.claimOf("postgresql:shop/other"))).isFalse();
      MirrorState state = MirrorState.load(documents, stateId);
      assertThat(state.server()).isEqualTo("server");
      assertThat(state.tables())
          .extracting(Mirror::name, Mirror::identity)
          .containsExactly(tuple(new TableName("shop", "orders"), "a"));
    }
  }

  static List<Path> versions() throws IOException {
    try (Stream<Path> all = Files.list(STORED)) {
      return all.sorted().toList();
    }
  }

  private static String stream(String url) {
    return new SourceConfig(url, TableFilter.parse("*"), null, null, SourceProperties.NONE)
        .database().stream();
  }
}
