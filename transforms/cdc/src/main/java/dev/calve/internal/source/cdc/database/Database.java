package dev.calve.internal.source.cdc.database;

import dev.calve.internal.config.Problems;
import dev.calve.internal.format.Change.Operation;
import dev.calve.internal.ledger.LogPoint;
import dev.calve.internal.ledger.mirror.TableCopy;
import dev.calve.internal.ledger.mirror.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * All that differs between kinds of server. It connects when it is first asked. Not thread-safe.
 */
public interface Database extends AutoCloseable {
  String START_AFRESH = "To copy all tables again, start with a new --pipelineId.";

  /**
   * Where the log goes on.
   *
   * @param server tells this server's log from any other's
   * @param hasDiverged whether the mirrors have changes that this server lacks, as after a failover
   */
  record Resumed(String server, LogPoint point, boolean hasDiverged) {}

  /**
   * How a table is best read.
   *
   * @param rows an estimate
   */
  record Ranges(TableCopy.Order order, List<List<String>> splits, long rows) {
    private static final long BYTES = 32L << 20;
    private static final int MOST = 32;

    /** How many a table of this size gets. */
    public static int countFor(long bytes) {
      return (int) Math.min(MOST, 1 + bytes / BYTES);
    }
  }

  /**
   * The foreign keys that change a table's rows with no trace in the log.
   *
   * @param links the columns that they can set
   * @param deletes the tables in which a delete can set them off
   * @param updates by table, the numbers of the columns in which an update can
   */
  record Cascade(List<String> links, Set<TableName> deletes, Map<TableName, Set<Integer>> updates) {
    public boolean isSetOffBy(TableName parent, Log.Row row) {
      return row.operation() == Operation.DELETE
          ? deletes.contains(parent)
          : row.operation() == Operation.UPDATE
              && updates.containsKey(parent)
              && row.changes(updates.get(parent));
    }

    public Stream<TableName> parents() {
      return Stream.concat(deletes.stream(), updates.keySet().stream());
    }
  }

  SourceUrl url();

  /** The ledger's name for the log. It has no host, so that a server can move. */
  String stream();

  /** The namespace of table patterns that name none. */
  String defaultNamespace();

  /** Notes each setting and right that is missing, with its fix. */
  void check(Problems problems);

  /** Notes what would make a first start harm another reader of the log. */
  default void checkFirstStart(BooleanSupplier isClaimed, Problems problems) {}

  /** Makes the server keep its log from here on. */
  Resumed begin();

  /** Refuses a point from which the log can no longer be read. It changes nothing. */
  Resumed resume(String server, LogPoint point);

  List<TableName> names();

  List<FoundTable> tables(Predicate<TableName> wanted);

  Optional<FoundTable> table(TableName name);

  default Map<TableName, Cascade> cascades() {
    return Map.of();
  }

  /** How the log names a table, or any table of that name if it does not tell them apart. */
  String logId(TableName name, String identity);

  /** Where the log ends now. */
  LogPoint head();

  /** The same, and makes sure that a reader gets there, also if no table changes. */
  default LogPoint reachableHead() {
    return head();
  }

  /** Makes the server log a table's changes. */
  default void publish(TableName table) {}

  /** Tells when a query is sure to see each transaction that has written to the table by now. */
  BooleanSupplier barrier(TableName table);

  /** {@code allowed} has the orders that suit the mirror, besides that of a snapshot. */
  Ranges split(FoundTable table, Set<TableCopy.Order> allowed);

  Session session();

  /** {@code wanted} takes a table's {@link #logId}. */
  Log log(LogPoint from, Predicate<String> wanted);

  /** Keeps the log from where the job has it, for a second reader that leaves the job's alone. */
  Log.Tap tap();

  /** How much log the server keeps for this reader. */
  default Optional<Long> slotBytes() {
    return Optional.empty();
  }

  /** Like {@link Log#acknowledge}, while nothing reads the log. */
  default void release(LogPoint point) {}

  /** Closes its own connection, which it opens again if it is asked for more. */
  @Override
  void close();
}
