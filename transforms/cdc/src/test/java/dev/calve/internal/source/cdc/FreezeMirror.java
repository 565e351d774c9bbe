package dev.calve.internal.source.cdc;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.util.Objects.requireNonNull;

import dev.calve.internal.ledger.mirror.SourceDocuments;
import dev.calve.internal.table.CatalogSpec;
import dev.calve.internal.table.SharedCatalog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Writes the files that {@link StoredMirrorTest} reads. Its name keeps it out of a build: run it
 * with {@code -Dtest=FreezeMirror -Dcalve.freeze=v2}.
 */
class FreezeMirror {
  private final String version =
      requireNonNull(System.getProperty("calve.freeze"), "Give the folder in -Dcalve.freeze.");

  @TempDir Path folder;

  @Test
  void positions() throws IOException {
    freeze(
        "positions.txt",
        StoredMirrorTest.BOOKMARKS.stream().map(each -> each.toPosition().toString()).toList());
  }

  @Test
  void rows() throws IOException {
    try (SharedCatalog catalog = new SharedCatalog(CatalogSpec.local(folder))) {
      SourceDocuments documents = SourceDocumentsTest.open(catalog);
      documents.put(Preflight.claimOf("postgresql:shop/calve"));
      StoredMirrorTest.STATE.save(documents);
    }
    List<String> lines = new ArrayList<>();
    try (SharedCatalog catalog = new SharedCatalog(CatalogSpec.local(folder));
        CloseableIterable<Record> rows =
            IcebergGenerics.read(
                    catalog.get().loadTable(TableIdentifier.parse("db.t_calve_source")))
                .build()) {
      rows.forEach(row -> lines.add(row.getField("id") + " " + row.getField("document")));
    }
    freeze("source-rows.txt", lines);
  }

  private void freeze(String name, List<String> lines) throws IOException {
    Path to = Files.createDirectories(StoredMirrorTest.STORED.resolve(version));
    Files.write(to.resolve(name), lines, CREATE_NEW);
  }
}
