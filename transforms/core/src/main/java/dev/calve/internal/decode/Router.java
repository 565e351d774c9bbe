package dev.calve.internal.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.calve.internal.batch.BytesColumn;
import dev.calve.internal.batch.Column;
import dev.calve.internal.batch.StructColumn;
import dev.calve.internal.catalog.Destination;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.ColumnPath;
import dev.calve.internal.config.TablePattern;
import dev.calve.internal.convert.Conversion;
import dev.calve.internal.convert.Members;
import dev.calve.internal.convert.Misfit;
import dev.calve.internal.convert.StructSlot;
import dev.calve.internal.format.Change;
import dev.calve.internal.rejects.Reason;
import dev.calve.internal.schema.Declared;
import dev.calve.option.SchemaChanges;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Finds the table that each record is for. It reads only the fields that the pattern names. */
public final class Router {
  private final Destination destination;
  private final TablePattern pattern;
  private final List<String> fields;

  /** A text column for each of those fields, so that any format's decoder can find them. */
  private final Schema schema;

  private final List<int[]> places;

  /** The indexes of each table's records, and why the others have no table. */
  public record Routes(Map<String, int[]> tables, SortedMap<Integer, Misfit> misfits) {}

  /** {@code forChanges} says whether the records are changes, and not plain rows. */
  public Router(Destination destination, boolean forChanges) {
    this.destination = destination;
    this.pattern = TablePattern.parse(destination.table());
    this.fields = forChanges ? pattern.fieldsOfChanges() : pattern.fields();
    this.schema = Declared.textColumns(fields);
    this.places = fields.stream().map(this::place).toList();
  }

  /** Refuses a pattern that this input cannot fill. */
  public void check(boolean hasTopics) {
    if (pattern.usesTopic() && !hasTopics) {
      throw new BadOptionException(
          "Cannot route by {topic}: this input has no topics. For a field of that name, write"
              + " {`topic`}.");
    }
  }

  public Routes route(Input input) {
    Map<String, IntStream.Builder> tables = new LinkedHashMap<>();
    SortedMap<Integer, Misfit> misfits = new TreeMap<>();
    Map<List<String>, String> names = new HashMap<>();
    Conversion conversion = new Conversion(SchemaChanges.IGNORE);
    StructSlot row = StructSlot.forRows(schema, conversion);
    IntPredicate decoder = fields.isEmpty() ? any -> true : input.decoder(row);
    for (int index : input.all()) {
      try {
        row.rows().truncate(0);
        conversion.startRecord();
        Change change = input.hasChanges() ? input.change(index) : null;
        if ((!input.hasChanges() || isRoutable(change)) && decoder.test(index)) {
          Change.Source source = change == null ? Change.Source.UNKNOWN : change.source();
          String table = names.computeIfAbsent(values(row.rows(), source, input), this::name);
          tables.computeIfAbsent(table, any -> IntStream.builder()).add(index);
        }
      } catch (Misfit misfit) {
        misfits.put(index, misfit);
      }
    }
    Map<String, int[]> indexes = new LinkedHashMap<>();
    tables.forEach((table, builder) -> indexes.put(table, builder.build().toArray()));
    return new Routes(indexes, misfits);
  }

  /** A tombstone says nothing but its topic, and the delete before it has done its work. */
  private boolean isRoutable(@Nullable Change change) {
    if (change != null && change.operation() == Change.Operation.TRUNCATE && !fields.isEmpty()) {
      throw new Misfit(Reason.UNROUTABLE, "Cannot route a truncate by a field: it has no row.");
    }
    return change != null
        && (change.operation() != Change.Operation.TOMBSTONE || pattern.fields().isEmpty());
  }

  /** The value of each placeholder. */
  private List<String> values(StructColumn row, Change.Source source, Input input) {
    List<String> values = new ArrayList<>();
    for (String path : pattern.placeholders()) {
      String value =
          fields.contains(path)
              ? field(row, fields.indexOf(path))
              : switch (path) {
                case TablePattern.TABLE -> source.table();
                case TablePattern.SCHEMA ->
                    source.schema() != null ? source.schema() : source.database();
                case TablePattern.DATABASE -> source.database();
                default -> input.topic();
              };
      if (value == null) {
        throw new Misfit(
            Reason.UNROUTABLE, "Cannot route a record by {" + path + "}: it came from none.");
      }
      values.add(value);
    }
    return values;
  }

  private String field(StructColumn row, int index) {
    Column column = row;
    for (int step : places.get(index)) {
      column = ((StructColumn) column).field(step);
    }
    BytesColumn text = (BytesColumn) column;
    String value = new String(text.data(), 0, text.length(0), UTF_8).strip();
    if (value.isEmpty()) {
      throw new Misfit(
          Reason.MISSING_VALUE,
          "Cannot route a record with no value for " + Misfit.quote(fields.get(index)) + ".");
    }
    return value;
  }

  private String name(List<String> values) {
    String name = pattern.fill(path -> values.get(pattern.placeholders().indexOf(path)));
    if (name == null) {
      throw new Misfit(
          Reason.UNROUTABLE,
          ("Cannot make a table's name from the record by %s: a value may hold letters, digits,"
                  + " spaces and _ - . :, and a name has at most %d characters.")
              .formatted(destination.table(), TablePattern.LONGEST_NAME));
    }
    if (destination.isReserved(name)) {
      throw new Misfit(
          Reason.UNROUTABLE,
          "Cannot route a record to one of Calve's own tables. Give --table a prefix, as in"
              + " db.events_{kind}.");
    }
    return name;
  }

  private int[] place(String path) {
    IntStream.Builder steps = IntStream.builder();
    Type type = schema.asStruct();
    for (String step : ColumnPath.steps(path)) {
      NestedField field = Members.find(type, step);
      if (field == null) {
        throw new BadOptionException(
            "Cannot route by {" + path + "}: a list's elements cannot name a table.");
      }
      steps.add(type.asStructType().fields().indexOf(field));
      type = field.type();
    }
    return steps.build().toArray();
  }
}
