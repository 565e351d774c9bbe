package dev.calve.internal.source;

import dev.calve.internal.ledger.LedgerView;
import dev.calve.internal.ledger.mirror.Definition;
import dev.calve.internal.ledger.mirror.NumberSize;
import dev.calve.internal.ledger.mirror.Request;
import dev.calve.internal.ledger.mirror.SourceDocuments;
import dev.calve.internal.ledger.mirror.TableLayout;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The Iceberg tables that a database's reader fills. Not thread-safe. */
public interface MirrorTargets extends AutoCloseable {
  interface Factory extends Serializable {
    MirrorTargets open();
  }

  /**
   * What a mirror is to hold.
   *
   * @param numbers by the number of each column with no fixed scale
   * @param keepsNumbers whether a column is the one that had its number before, whatever its name
   */
  record Wanted(
      String table,
      Definition definition,
      Map<Integer, NumberSize> numbers,
      boolean keepsNumbers) {}

  /** Compares a mirror's rows, as of one snapshot, with its source's. */
  interface Comparison extends Closeable {
    /** Takes rows as a copy reads them. */
    void addSource(RawRecords rows) throws IOException;

    /** Takes changes that the mirror may lack, and so leaves their rows out. */
    void addChanged(RawRecords changes) throws IOException;

    /** Returns how many rows are equal. */
    long finish(Consumer<Difference> out) throws IOException;
  }

  /** {@code key} has plain Java values by column, and is empty if the table has none. */
  record Difference(Kind kind, Map<String, @Nullable Object> key) {
    public enum Kind {
      /** The mirror lacks the row. */
      MISSING,
      /** The mirror cannot hold the row. Only the first of these have their keys. */
      UNFIT,
      /** The source lacks it. */
      EXTRA,
      /** Only the columns that were named as links differ. */
      LINKS,
      VALUES
    }
  }

  SourceDocuments documents();

  /**
   * Creates the table if it is missing, and gives it the schema as one that is not current yet.
   *
   * @throws BadOptionException if the options do not suit this definition
   */
  TableLayout.Target plan(Wanted wanted, @Nullable TableLayout before);

  /** The table as it is, if it has just the columns that it would be given. */
  Optional<TableLayout.Target> adopt(Wanted wanted);

  /** False if the table was dropped, though another may have its name. */
  boolean exists(TableLayout.Target target);

  /** False if the table was dropped or rolled back, or if the options now want it otherwise. */
  boolean suits(Wanted wanted, TableLayout layout);

  /** Removes the rejects that are older than each table's last copy, whose id is given. */
  void removeOlderRejects(Map<String, String> generations);

  /** Refuses unless the job has committed before. */
  void file(Request request);

  void forgetRequests(Collection<String> ids);

  /**
   * Empty until the table has all that this ledger owes it.
   *
   * @param links columns whose differences are told apart
   */
  Optional<Comparison> compare(LedgerView ledger, TableLayout layout, List<String> links);

  @Override
  void close();
}
