package dev.calve.internal.source.cdc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.calve.internal.config.RefusedException;
import dev.calve.internal.config.Retry;
import dev.calve.internal.ledger.mirror.MirrorState;
import dev.calve.internal.ledger.mirror.SourceDocuments;
import dev.calve.internal.table.CatalogSpec;
import dev.calve.internal.table.SharedCatalog;
import java.nio.file.Path;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SourceDocumentsTest {
  static final TableIdentifier TABLE = TableIdentifier.parse("db.t_calve_source");

  @TempDir Path folder;
  @AutoClose SharedCatalog catalog;

  @BeforeEach
  void openCatalog() {
    catalog = new SharedCatalog(CatalogSpec.local(folder));
  }

  @Test
  void anotherJobFindsAStateByItsIdAndDoesNotStoreItTwice() {
    String id = StoredMirrorTest.STATE.save(open(catalog));

    assertThat(MirrorState.load(open(catalog), id)).isEqualTo(StoredMirrorTest.STATE);
    assertThat(StoredMirrorTest.STATE.save(open(catalog))).isEqualTo(id);
    assertThat(catalog.get().loadTable(TABLE).snapshots()).hasSize(1);
  }

  @Test
  void missingOrNewerStateIsRefused() {
    SourceDocuments documents = open(catalog);
    String newer = documents.put("{\"version\":3}");

    assertThatThrownBy(() -> MirrorState.load(documents, "next"))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("lacks the row next");
    assertThatThrownBy(() -> MirrorState.load(documents, newer))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("Upgrade Calve");
  }

  static SourceDocuments open(SharedCatalog catalog) {
    return new SourceDocuments(catalog::get, TABLE.toString(), Retry.LAUNCH);
  }
}
