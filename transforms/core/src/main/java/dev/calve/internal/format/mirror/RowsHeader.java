package dev.calve.internal.format.mirror;

import dev.calve.internal.config.StoredJson;
import dev.calve.internal.format.FileHeader;
import dev.calve.internal.ledger.CopyPart;
import dev.calve.internal.ledger.mirror.Definition;
import dev.calve.internal.ledger.mirror.SourceType;
import dev.calve.internal.ledger.mirror.TableLayout;
import dev.calve.option.Format;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Says what some of a chunk's records are: rows of one definition, for one mirror. A chunk's header
 * has one for each of its sections, a line each. Runners store chunks, so this is a stored format.
 *
 * @param key empty if rows are matched whole
 * @param showsKey whether a reject may have the key, by which its row can be read again
 * @param isCopied whether the rows were read from the table, and not from the log
 */
public record RowsHeader(
    TableLayout.Target target,
    String generation,
    List<Field> columns,
    List<String> key,
    boolean showsKey,
    boolean isCopied,
    @Nullable CopyPart part) {
  private static final int VERSION = 1;
  private static final String FIRST_LINE = "mirror\n";

  public record Field(String name, SourceType type) {}

  public static RowsHeader of(TableLayout layout, boolean isCopied, @Nullable CopyPart part) {
    Definition definition = layout.definition();
    return new RowsHeader(
        layout.target(),
        layout.generation(),
        definition.mirrored().stream()
            .map(column -> new Field(column.name(), column.type()))
            .toList(),
        definition.key(),
        !definition.key().isEmpty()
            && definition.keyColumns().stream().allMatch(column -> column.masking().isEmpty()),
        isCopied,
        part);
  }

  public static RowsHeader parse(String line) {
    return StoredJson.read("the job's state", VERSION, RowsHeader.class, line);
  }

  public String toLine() {
    return StoredJson.write(VERSION, this);
  }

  public static FileHeader join(List<String> lines) {
    return new FileHeader(Format.DEBEZIUM, FIRST_LINE + String.join("\n", lines));
  }

  /** Empty unless the records are a mirror's. */
  public static List<String> split(@Nullable FileHeader header) {
    return header == null
            || header.format() != Format.DEBEZIUM
            || !header.text().startsWith(FIRST_LINE)
        ? List.of()
        : header.text().substring(FIRST_LINE.length()).lines().toList();
  }
}
