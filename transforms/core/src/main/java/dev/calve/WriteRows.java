package dev.calve;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.ForFlags;
import dev.calve.internal.decode.BeamRows;
import dev.calve.internal.ledger.Origin;
import dev.calve.internal.pipeline.InputFacts;
import dev.calve.internal.pipeline.SinkSettings;
import dev.calve.internal.pipeline.Stages;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;

/**
 * Writes Beam rows to an Iceberg table, each once as long as the runner's state survives. The
 * collection may be bounded or not, and in any windowing. A bounded one makes a single snapshot.
 *
 * <pre>{@code
 * rows.apply(WriteRows.to("db.orders").withCatalog(catalog).withPartitionBy("day(placed)"));
 * }</pre>
 */
public final class WriteRows extends TableWrite<PCollection<Row>, WriteRows> {
  private static final long serialVersionUID = 1L;

  private WriteRows(WriteConfig config) {
    super(config);
  }

  /**
   * Writes to a table such as {@code db.orders}, or to each of a list such as {@code
   * db.orders,db.items}, or routes by fields, as in <code>db.{kind}</code>.
   */
  @ForFlags("table")
  public static WriteRows to(String table) {
    return new WriteRows(defaults(table, WriteRows.class));
  }

  @Override
  WriteRows copy(WriteConfig changed) {
    return new WriteRows(changed);
  }

  @Override
  PCollection<?> elements(PCollection<Row> rows) {
    if (!rows.hasSchema()) {
      throw new BadOptionException(
          "Cannot write rows that have no schema: call setRowSchema on them.");
    }
    return rows;
  }

  @Override
  InputFacts facts(PCollection<Row> rows, SinkSettings settings) {
    return new InputFacts.Rows(BeamRows.type(rows.getSchema()));
  }

  @Override
  Stages.Outputs write(PCollection<Row> rows, Stages stages, SinkSettings settings, Origin origin) {
    return stages.writeRows(rows, facts(rows, settings).columns());
  }
}
