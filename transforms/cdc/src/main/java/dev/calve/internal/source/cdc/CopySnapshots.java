package dev.calve.internal.source.cdc;

import dev.calve.internal.ledger.mirror.TableCopy;
import dev.calve.internal.ledger.mirror.TableName;
import dev.calve.internal.source.cdc.database.Database;
import dev.calve.internal.source.cdc.database.Session;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The one moment at which the log's reader copies tables that cannot be read in ranges. The log's
 * transactions must be told from it exactly, so neither outlives the reader.
 */
final class CopySnapshots implements AutoCloseable {
  private final Map<String, Session.Moment> moments = new HashMap<>();
  private final Set<String> unread = new HashSet<>();
  private @Nullable Session session;

  /** Whether another can be taken. */
  boolean isFree() {
    return session == null;
  }

  /** {@code copies} has each table's by its id. */
  Session.Moment take(Database database, Map<String, TableName> copies) {
    Session opened = database.session();
    try {
      Session.Moment moment = opened.freeze(List.copyOf(copies.values()));
      copies.keySet().forEach(copy -> moments.put(copy, moment));
      unread.addAll(copies.keySet());
      session = opened;
      return moment;
    } catch (RuntimeException e) {
      opened.close();
      throw e;
    }
  }

  Optional<Session.Moment> momentOf(String copy) {
    return Optional.ofNullable(moments.get(copy));
  }

  /** A twin of the job may have opened the copy at a moment of its own. */
  Optional<Session> sessionOf(TableCopy copy) {
    return momentOf(copy.id())
        .filter(moment -> unread.contains(copy.id()) && moment.from().equals(copy.from()))
        .map(any -> session);
  }

  void noteRead(String copy) {
    if (unread.remove(copy) && unread.isEmpty()) {
      abandon();
    }
  }

  void keepOnly(Set<String> copies) {
    moments.keySet().retainAll(copies);
    if (!copies.containsAll(unread)) {
      // The session may be in the middle of that table.
      abandon();
    }
  }

  /** Ends the session. The copies that it had yet to read must start again. */
  void abandon() {
    moments.keySet().removeAll(unread);
    unread.clear();
    if (session != null) {
      session.close();
      session = null;
    }
  }

  @Override
  public void close() {
    abandon();
    moments.clear();
  }
}
