package dev.calve.internal.source.cdc;

import dev.calve.internal.ledger.LedgerView;
import dev.calve.internal.ledger.mirror.Mirror;
import dev.calve.internal.ledger.mirror.Request;
import dev.calve.internal.ledger.mirror.TableName;
import dev.calve.internal.source.MirrorTargets;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/** Serves the requests of {@code calve resync} and {@code calve replay}. */
final class Requests {
  private final TableChoice choice;
  private final MirrorTargets targets;
  private final Mirrors mirrors;
  private final Rereads rereads;

  /** The ids of the requests that this reader has begun to serve. */
  private final Set<String> taken = new HashSet<>();

  private List<String> pending = List.of();

  Requests(TableChoice choice, MirrorTargets targets, Mirrors mirrors, Rereads rereads) {
    this.choice = choice;
    this.targets = targets;
    this.mirrors = mirrors;
    this.rereads = rereads;
  }

  void serveNew(LedgerView ledger) {
    pending = Request.pending(ledger.anchor(), choice.destination().pipelineId());
    for (String id : pending) {
      if (!mirrors.served().contains(id) && taken.add(id)) {
        serve(id, Request.load(targets.documents(), id));
      }
    }
  }

  /** Takes a ledger that has the reader's present state. */
  void forgetServed(LedgerView ledger) {
    List<String> done =
        Request.pending(ledger.anchor(), choice.destination().pipelineId()).stream()
            .filter(mirrors.served()::contains)
            .toList();
    if (!done.isEmpty()) {
      targets.forgetRequests(done);
    }
  }

  private void serve(String id, Request request) {
    request
        .tables()
        .forEach(
            table ->
                sourceOf(table).ifPresent(name -> mirrors.outdate(name, "that was asked for")));
    AtomicInteger left = new AtomicInteger(1);
    Runnable onDone =
        () -> {
          if (left.decrementAndGet() == 0) {
            mirrors.serve(id, pending);
          }
        };
    request
        .rows()
        .forEach(
            (table, keys) ->
                sourceOf(table)
                    .ifPresent(
                        name -> {
                          left.incrementAndGet();
                          rereads.add(name, keys, onDone);
                        }));
    onDone.run();
  }

  private Optional<TableName> sourceOf(String table) {
    return mirrors.all().stream()
        .map(Mirror::name)
        .filter(name -> choice.target(name).equals(Optional.of(table)))
        .findFirst();
  }
}
