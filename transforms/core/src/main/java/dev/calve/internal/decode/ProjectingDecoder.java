package dev.calve.internal.decode;

import dev.calve.internal.schema.query.Lookups;
import dev.calve.internal.schema.query.Projection;
import dev.calve.internal.schema.query.Retractions;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs a query over records, and decodes its rows as any others. */
final class ProjectingDecoder extends RecordDecoder {
  private final Projection query;
  private final String target;
  private final DecodeSettings settings;
  private final Lookups lookups;
  private final @Nullable WholeRecords whole;
  private final RecordDecoder tables;

  ProjectingDecoder(
      String target,
      Projection query,
      DecodeSettings settings,
      Lookups lookups,
      RecordDecoder tables) {
    this.target = target;
    this.lookups = lookups;
    this.whole =
        tables instanceof TableDecoder table && WholeRecords.suit(query)
            ? new WholeRecords(query, table)
            : null;
    this.query = query;
    this.settings = settings;
    this.tables = tables;
  }

  @Override
  public void decode(Input input, Consumer<DecodedRun> out) {
    if (input.size() == 0 && input.mirror() != null) {
      tables.decode(input, out);
    }
    Consumer<QueryRows> each = rows -> decode(input, rows, out);
    Optional.ofNullable(whole)
        .flatMap(records -> records.decode(input))
        .ifPresentOrElse(
            events -> QueryRows.forEach(events, query, lookups, each),
            () -> QueryRows.forEach(input, query, settings, lookups, each));
  }

  private void decode(Input input, QueryRows rows, Consumer<DecodedRun> out) {
    if (!rows.deletes.isEmpty()) {
      Retractions.check(query, target, tables::key);
    }
    if (query.from().unnests()) {
      new UnnestedInput(input, query, rows).decodeWith(tables, out);
    } else {
      tables.decode(new ProjectedInput(input, query, rows), out);
    }
    out.accept(new DecodedRun(target, null, rows.badRecords, rows.read));
  }

  @Override
  String anchor(DecodedRun run) {
    return tables.anchor(run);
  }

  @Override
  void expire() {
    tables.expire();
  }
}
