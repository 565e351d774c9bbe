package dev.calve.internal.launcher;

import dev.calve.internal.table.SharedCatalog;
import dev.calve.internal.launcher.options.Catalogs;
import dev.calve.internal.launcher.options.DeleteOptions;
import dev.calve.internal.launcher.options.Flags;
import dev.calve.internal.command.delete.Deletion;
import dev.calve.internal.launcher.terminal.Terminal;
import dev.calve.internal.table.CatalogSpec;

/** The {@code delete} command. */
final class DeleteCommand {
  private DeleteCommand() {}

  static void run(String[] flags) {
    DeleteOptions options = Flags.parse(DeleteOptions.class, flags);
    CatalogSpec spec = Catalogs.spec(options);
    String table = options.getTable();
    try (Lookup lookup = new Lookup(spec);
        SharedCatalog catalog = new SharedCatalog(spec)) {
      lookup.require(table);
      Deletion deletion = new Deletion(catalog::get, table, options.getWhere());
      long rows = options.getDryRun() ? deletion.count() : deletion.run(options.getDeleteMode());
      Terminal.result("%s %s from %s.".formatted(options.getDryRun() ? "Would delete" : "Deleted", Terminal.count(rows, "row"), table));
    }
  }
}
