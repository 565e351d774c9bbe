package dev.calve.internal.pipeline;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Limits;
import dev.calve.internal.decode.ChunkInput;
import dev.calve.internal.decode.InferredColumns;
import dev.calve.internal.decode.Input;
import dev.calve.internal.decode.ProjectedInput;
import dev.calve.internal.decode.Router;
import dev.calve.internal.format.codecs.Codecs;
import dev.calve.internal.ledger.rejects.Reason;
import dev.calve.internal.schema.Draft;
import dev.calve.internal.schema.RulesByTable;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.schema.query.Projection;
import dev.calve.internal.schema.query.Query;
import dev.calve.internal.source.Chunk;
import dev.calve.internal.source.Connector;
import dev.calve.internal.table.Destination;
import dev.calve.option.Format;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Infers columns from the input's first records at launch, for the tables that have none yet. */
final class FirstRecords {
  private static final Logger LOG = LoggerFactory.getLogger(FirstRecords.class);

  private FirstRecords() {}

  /** What the records hold, before any query. */
  static InferredColumns ofInput(List<Chunk> sample, Codecs codecs) {
    InferredColumns columns = new InferredColumns();
    for (Chunk chunk : sample) {
      new ChunkInput(chunk, codecs).bounded().forEach(input -> columns.add(input, input.all()));
    }
    return columns;
  }

  /** The columns of each of a target's tables for which the sample has any values. */
  static Map<String, InferredColumns> infer(
      String target,
      SinkSettings settings,
      Connector connector,
      List<Chunk> sample,
      Codecs codecs) {
    Destination to = settings.destination();
    boolean isRouted = to instanceof Destination.Routed;
    Query planned = settings.queryOf(target);
    if (isRouted && planned != null && !planned.from().lookups().isEmpty()) {
      // The names may come from the lookups, which a launch does not make.
      return Map.of();
    }
    Function<Input, Router.Routes> route =
        isRouted
            ? new Router(to, settings.format().format() == Format.DEBEZIUM)::route
            : input -> new Router.Routes(Map.of(target, input.all()), new TreeMap<>());
    Map<String, InferredColumns> inferred = new LinkedHashMap<>();
    List<BadRecord> unrouted = new ArrayList<>();
    List<Input> inputs = new ArrayList<>();
    for (Input records :
        sample.stream()
            .flatMap(chunk -> new ChunkInput(chunk, codecs).bounded().stream())
            .toList()) {
      if (planned instanceof Projection query) {
        ProjectedInput.forEach(records, query, settings.decode(), inputs::add);
      } else {
        inputs.add(records);
      }
    }
    for (Input input : inputs) {
      Router.Routes routes = route.apply(input);
      routes.badRecords().values().stream().limit(1).forEach(unrouted::add);
      routes
          .tables()
          .forEach(
              (table, indexes) -> {
                if (inferred.size() < Limits.TABLES || inferred.containsKey(table)) {
                  inferred.computeIfAbsent(table, any -> new InferredColumns()).add(input, indexes);
                }
              });
    }
    Optional<BadRecord> first =
        Stream.concat(
                unrouted.stream(),
                inferred.values().stream()
                    .flatMap(InferredColumns::badRecords)
                    .filter(bad -> bad.reason() != Reason.MISSING_VALUE))
            .findFirst();
    inferred.values().removeIf(columns -> !columns.hasValues());
    if (inferred.isEmpty()
        && first.isPresent()
        && connector.isBounded()
        && (isRouted || settings.rules().of(target).declared().isEmpty())) {
      throw new BadOptionException(
          ("Cannot find the columns of %s: none of the input's first records can be written. The"
                  + " first says: %s Check --format%s.")
              .formatted(target, first.get().message(), isRouted ? " and --table" : ""));
    }
    if (isRouted) {
      dropUnfit(inferred, settings.rules());
    }
    return inferred;
  }

  static void refuseAmbiguousDates(String table, Draft draft) {
    String column = draft.ambiguousDates().orElse(null);
    if (column != null) {
      throw new BadOptionException(
          ("Cannot read the dates in column %s of %s: as in 03/04/2025, the day could come first or"
                  + " the month. Say which with --dateOrder=dmy or --dateOrder=mdy.")
              .formatted(BadRecord.quote(column), table));
    }
  }

  /**
   * Leaves out the routed tables that cannot be made, whose records the job rejects. If none can
   * be, an option is more likely at fault, and the launch refuses them.
   */
  private static void dropUnfit(Map<String, InferredColumns> inferred, RulesByTable rules) {
    Map<String, String> unfit = new LinkedHashMap<>();
    inferred.forEach(
        (table, columns) -> {
          try {
            rules.of(table).plan(table, columns::describe);
          } catch (BadOptionException e) {
            // A table's own options were written for it, so they are refused too.
            if (!rules.byTable().containsKey(table)) {
              unfit.put(table, String.valueOf(e.getMessage()));
            }
          }
        });
    if (unfit.size() < inferred.size()) {
      inferred.keySet().removeAll(unfit.keySet());
      unfit.forEach((table, why) -> LOG.warn("The records for {} may be rejected. {}", table, why));
    }
  }
}
