package dev.calve.internal.source.cdc;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.ledger.CopyPart;
import dev.calve.internal.ledger.mirror.Mirror;
import dev.calve.internal.ledger.mirror.MirrorState;
import dev.calve.internal.ledger.mirror.SourceDocuments;
import dev.calve.internal.ledger.mirror.TableLayout;
import dev.calve.internal.ledger.mirror.TableName;
import dev.calve.internal.source.cdc.database.Database;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The state of all mirrors at the log reader's place. Each change goes out with the next chunk. */
final class Mirrors {
  private static final Logger LOG = LoggerFactory.getLogger(Mirrors.class);

  private final Database database;
  private final SourceDocuments documents;
  private final LogOutput output;
  private final Map<TableName, Mirror> byName = new LinkedHashMap<>();

  /** A table that was renamed is there under both names, until the old one leaves. */
  private final Map<String, List<TableName>> byLogId = new HashMap<>();

  private final Set<String> served;
  private String server;

  /** Null while there are changes that are not stored. */
  private @Nullable String id;

  Mirrors(Database database, SourceDocuments documents, LogOutput output, String id) {
    MirrorState state = MirrorState.load(documents, id);
    this.database = database;
    this.documents = documents;
    this.output = output;
    this.server = state.server();
    this.served = new TreeSet<>(state.served());
    this.id = id;
    state.tables().forEach(this::index);
  }

  String server() {
    return server;
  }

  List<Mirror> all() {
    return List.copyOf(byName.values());
  }

  Optional<Mirror> find(TableName name) {
    return Optional.ofNullable(byName.get(name));
  }

  Mirror get(TableName name) {
    return requireNonNull(byName.get(name));
  }

  List<TableName> inLog(String logId) {
    return byLogId.getOrDefault(logId, List.of());
  }

  Set<String> served() {
    return Set.copyOf(served);
  }

  boolean isStoredAs(String state) {
    return state.equals(id);
  }

  /** Stores the state if it has changed, and returns its id. */
  String save() {
    id = id != null ? id : new MirrorState(server, all(), List.copyOf(served)).save(documents);
    return id;
  }

  void moveTo(String other) {
    server = other;
    changed();
  }

  /**
   * Only between transactions may it add a table or change an identity, as that changes what is
   * counted.
   */
  void put(Mirror mirror) {
    if (!mirror.equals(byName.get(mirror.name()))) {
      index(mirror);
      changed();
    }
  }

  /** Stops mirroring a table. It may be called only between transactions. */
  void remove(TableName name) {
    if (get(name).copy() != null) {
      outdate(name, "it is no longer mirrored");
    }
    unindex(get(name));
    byName.remove(name);
    changed();
  }

  /**
   * Has a table copied again. Until then its mirror stays as it is, unless that is a log of
   * changes.
   */
  void outdate(TableName name, String why) {
    Mirror mirror = get(name);
    if (mirror.outdated() == null) {
      LOG.info("{} needs a new copy: {}.", name, why);
      if (mirror.layout() != null) {
        begin(mirror.layout(), "");
      }
      put(mirror.outdatedBy(why));
    }
  }

  /** Tells the committer which copy of a table is the one under way. */
  void begin(TableLayout layout, String copy) {
    boolean cutsTransaction =
        output.index() > 0 && layout.target().mode() != TableLayout.Mode.APPEND;
    output.mark(
        layout,
        new CopyPart(cutsTransaction ? CopyPart.Kind.BEGIN : CopyPart.Kind.BEGIN_BESIDE, copy));
  }

  /** Notes a request as served, and forgets those that are no longer pending. */
  void serve(String request, Collection<String> pending) {
    served.retainAll(pending);
    served.add(request);
    changed();
  }

  private void index(Mirror mirror) {
    find(mirror.name()).ifPresent(this::unindex);
    byName.put(mirror.name(), mirror);
    byLogId.compute(
        database.logId(mirror.name(), mirror.identity()),
        (id, names) ->
            Stream.concat(Stream.ofNullable(names).flatMap(List::stream), Stream.of(mirror.name()))
                .toList());
  }

  private void unindex(Mirror mirror) {
    byLogId.computeIfPresent(
        database.logId(mirror.name(), mirror.identity()),
        (id, names) -> names.stream().filter(name -> !name.equals(mirror.name())).toList());
  }

  private void changed() {
    id = null;
    output.beginRound();
  }
}
