package dev.calve.internal.decode;

import dev.calve.internal.schema.query.Projection;
import java.util.function.Consumer;

/** Runs a query over records, and decodes its rows as any others. */
final class ProjectingDecoder extends RecordDecoder {
  private final Projection query;
  private final DecodeSettings settings;
  private final RecordDecoder tables;

  ProjectingDecoder(Projection query, DecodeSettings settings, RecordDecoder tables) {
    this.query = query;
    this.settings = settings;
    this.tables = tables;
  }

  @Override
  public void decode(Input input, Consumer<DecodedRun> out) {
    if (input.size() == 0 && input.mirror() != null) {
      tables.decode(input, out);
    }
    EventRows.forEach(
        input,
        query,
        settings,
        events -> {
          tables.decode(new ProjectedInput(input, query, events), out);
          out.accept(
              new DecodedRun(settings.destination().table(), null, events.badRecords, events.rows));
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
