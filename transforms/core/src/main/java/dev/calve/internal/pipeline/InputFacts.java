package dev.calve.internal.pipeline;

import dev.calve.internal.source.Connector;
import dev.calve.internal.source.DatabaseConnector;
import dev.calve.internal.source.files.FileConnector;
import dev.calve.internal.source.iceberg.TableConnector;
import java.util.List;
import java.util.TreeSet;
import org.apache.iceberg.types.Types.StructType;
import org.jspecify.annotations.Nullable;

/** The kind of a write's input, and what is known of it before the job starts. */
public sealed interface InputFacts {
  /** Null if the input has no positions. */
  default @Nullable Connector connector() {
    return null;
  }

  /** The columns that each record is sure to have. */
  StructType columns();

  /** Whether records have no columns beyond {@link #columns}, for now at least. */
  default boolean hasAllColumns() {
    return this instanceof Rows || this instanceof TableRows;
  }

  /** Whether {@code {topic}} has a value in a pattern of tables. */
  default boolean namesTopics() {
    return false;
  }

  /** The columns by which the source's own table knows its rows, if it has any. */
  default List<String> key() {
    Connector connector = connector();
    return connector == null
        ? List.of()
        : List.copyOf(new TreeSet<>(connector.metadata().identifierFieldNames()));
  }

  /** For records that are yet to be decoded. {@code metadata} is what their source adds. */
  static InputFacts ofRecords(
      @Nullable Connector connector, StructType metadata, boolean namesTopics) {
    if (connector instanceof DatabaseConnector database) {
      return new Database(database);
    } else if (connector instanceof TableConnector table) {
      return new TableRows(table, metadata);
    }
    return connector instanceof FileConnector files
        ? new Files(files, metadata)
        : new Messages(connector, metadata, namesTopics);
  }

  /** Beam rows. */
  record Rows(StructType columns) implements InputFacts {}

  record Files(FileConnector connector, StructType columns) implements InputFacts {}

  /** The tables of a database that is read directly. */
  record Database(DatabaseConnector connector) implements InputFacts {
    @Override
    public StructType columns() {
      return StructType.of();
    }
  }

  /** The rows of an Iceberg table. */
  record TableRows(TableConnector connector, StructType columns) implements InputFacts {}

  record Messages(@Nullable Connector connector, StructType columns, boolean namesTopics)
      implements InputFacts {}

  /** Records that are being replayed, each of which says what it is. */
  record Rejects() implements InputFacts {
    @Override
    public StructType columns() {
      return StructType.of();
    }

    @Override
    public boolean namesTopics() {
      return true;
    }
  }
}
