package dev.calve.internal.source;

import dev.calve.internal.ledger.mirror.Definition;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A database that is read directly. Its reader decides on its mirrors' schemas, and no record does.
 */
public interface DatabaseConnector extends Connector {
  /**
   * What a comparison found of one mirror.
   *
   * @param unchecked why it was not compared, or not wholly, as a clause
   */
  record TableVerdict(
      String table, long equalRows, long differentRows, @Nullable String unchecked) {}

  DatabaseConnector mirroringTo(MirrorTargets.Factory targets);

  /** Refuses what cannot be mirrored, and returns each table's definition by its mirror's name. */
  Map<String, Definition> definitions();

  /** Compares each mirror with its table, and hands on a line for each row that differs. */
  List<TableVerdict> verify(Consumer<String> onDifference);

  /** Asks the job to copy the tables again, and returns their mirrors' names. */
  List<String> resync();
}
