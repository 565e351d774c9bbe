package dev.calve.internal.decode;

import dev.calve.internal.schema.query.LookupDeletes;
import dev.calve.internal.schema.query.Lookups;
import dev.calve.internal.schema.query.Projection;
import java.util.function.Consumer;

/** Runs a query over records, and decodes its rows as any others. */
final class ProjectingDecoder extends RecordDecoder {
  private final Projection query;
  private final String target;
  private final DecodeSettings settings;
  private final Lookups lookups;
  private final RecordDecoder tables;

  ProjectingDecoder(
      String target,
      Projection query,
      DecodeSettings settings,
      Lookups lookups,
      RecordDecoder tables) {
    this.target = target;
    this.lookups = lookups;
    this.query = query;
    this.settings = settings;
    this.tables = tables;
  }

  @Override
  public void decode(Input input, Consumer<DecodedRun> out) {
    if (input.size() == 0 && input.mirror() != null) {
      tables.decode(input, out);
    }
    QueryRows.forEach(
        input,
        query,
        settings,
        lookups,
        rows -> {
          if (!rows.deletes.isEmpty()) {
            LookupDeletes.check(query, target, tables::key);
          }
          if (query.from().unnests()) {
            new UnnestedInput(input, query, rows).decodeWith(tables, out);
          } else {
            tables.decode(new ProjectedInput(input, query, rows), out);
          }
          out.accept(new DecodedRun(target, null, rows.badRecords, rows.read));
        });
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
