package dev.calve.internal.parquet;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.column.LongColumn;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.column.values.RequiresPreviousReader;
import org.apache.parquet.column.values.ValuesReader;
import org.jspecify.annotations.Nullable;

/** Decodes the pages of one column chunk into entries, a page after the other. */
final class PageDecoder {
  private final ColumnDescriptor column;
  private final PageReader pages;
  private final int longest;
  private final Scratch scratch;
  private final PageValues.@Nullable Dictionary dictionary;
  private @Nullable ValuesReader previous;
  private @Nullable Page page;
  private int left;

  /** The repetition or definition levels of a page. */
  interface Levels {
    void read(int[] into, int from, int count);

    /** If the next so many are known to be one level, passes over them and returns it. Else -1. */
    default int takeRepeats(int count) {
      return -1;
    }
  }

  private record Page(Levels repetitions, Levels definitions, PageValues values) {}

  /** Longer values than {@code longest} are cut to it. */
  PageDecoder(ColumnDescriptor column, PageReader pages, int longest, Scratch scratch)
      throws IOException {
    this.column = column;
    this.pages = pages;
    this.longest = longest;
    this.scratch = scratch;
    DictionaryPage stored = pages.readDictionaryPage();
    this.dictionary =
        stored == null
            ? null
            : PageValues.Dictionary.of(
                column.getPrimitiveType(),
                PageCodecs.buffer(stored.getBytes()),
                stored.getDictionarySize(),
                longest);
  }

  /** The entries that the open page still has. */
  int left() {
    return left;
  }

  /** Opens the next page and returns it, or null after the last. */
  @Nullable DataPage nextPage() throws IOException {
    dropPage();
    DataPage next = pages.readPage();
    if (next instanceof DataPageV1 one) {
      ByteBufferInputStream in = ByteBufferInputStream.wrap(PageCodecs.buffer(one.getBytes()));
      Levels repetitions =
          levels(
              one.getRlEncoding(),
              ValuesType.REPETITION_LEVEL,
              column.getMaxRepetitionLevel(),
              one,
              in);
      Levels definitions =
          levels(
              one.getDlEncoding(),
              ValuesType.DEFINITION_LEVEL,
              column.getMaxDefinitionLevel(),
              one,
              in);
      page =
          new Page(
              repetitions,
              definitions,
              values(one.getValueEncoding(), one, in.slice(in.available())));
    } else if (next instanceof DataPageV2 two) {
      page =
          new Page(
              packed(PageCodecs.buffer(two.getRepetitionLevels()), column.getMaxRepetitionLevel()),
              packed(PageCodecs.buffer(two.getDefinitionLevels()), column.getMaxDefinitionLevel()),
              values(two.getDataEncoding(), two, PageCodecs.buffer(two.getData())));
    }
    left = next == null ? 0 : Math.max(0, next.getValueCount());
    return next;
  }

  /** Passes over the rest of the open page. */
  void dropPage() {
    page = null;
    left = 0;
  }

  /** Adds at least one entry of the open page: up to so many, and about so many bytes. */
  void read(Entries into, int most, long bytes) {
    Page open = requireNonNull(page);
    int count =
        (int)
            Math.min(
                Math.min(left, Math.min(most, scratch.step())),
                Math.max(1, open.values.countWithin(bytes)));
    int defined = column.getMaxDefinitionLevel();
    int first = into.size();
    into.reserve(count);
    if (into.isRepeated()) {
      open.repetitions.read(into.repetitions, first, count);
    }
    int same = open.definitions.takeRepeats(count);
    if (same < 0) {
      open.definitions.read(scratch.levels, 0, count);
      readWithNulls(open.values, into, count);
    } else if (same >= defined) {
      Objects.checkIndex(same, defined + 1);
      open.values.read(into.values, count);
    } else if (same >= into.held) {
      into.values.addNulls(count);
    }
    if (into.isNested() && same < 0) {
      System.arraycopy(scratch.levels, 0, into.definitions, first, count);
    } else if (into.isNested()) {
      Arrays.fill(into.definitions, first, first + count, same);
    }
    into.added(count);
    left -= count;
    if (left == 0) {
      dropPage();
    }
  }

  private void readWithNulls(PageValues values, Entries into, int count) {
    int defined = column.getMaxDefinitionLevel();
    int rows = 0;
    int present = 0;
    for (int i = 0; i < count; i++) {
      int level = Objects.checkIndex(scratch.levels[i], defined + 1);
      scratch.nulls[rows] = level < defined;
      rows += level >= into.held ? 1 : 0;
      present += level == defined ? 1 : 0;
    }
    int first = into.values.size();
    values.read(into.values, present);
    if (into.values instanceof LongColumn numbers) {
      numbers.spread(first, scratch.nulls, rows);
    } else {
      ((BytesColumn) into.values).spread(first, scratch.nulls, rows);
    }
  }

  private Levels levels(
      Encoding encoding, ValuesType kind, int most, DataPage of, ByteBufferInputStream in)
      throws IOException {
    if (most == 0) {
      return packed(ByteBuffer.allocate(0), 0);
    }
    if (encoding == Encoding.RLE) {
      return packed(in.slice(BytesUtils.readIntLittleEndian(in)), most);
    }
    ValuesReader reader = encoding.getValuesReader(column, kind);
    reader.initFromPage(of.getValueCount(), in);
    return (into, from, count) -> {
      for (int i = from; i < from + count; i++) {
        into[i] = reader.readInteger();
      }
    };
  }

  private static Levels packed(ByteBuffer bytes, int most) {
    return new PackedNumbers(bytes, BytesUtils.getWidthFromMaxInt(most));
  }

  private PageValues values(Encoding encoding, DataPage of, ByteBuffer bytes) throws IOException {
    if (encoding == Encoding.PLAIN) {
      return PageValues.plain(column.getPrimitiveType(), bytes, of.getValueCount(), longest);
    }
    if (encoding.usesDictionary()) {
      return new PageValues.Ids(requireNonNull(dictionary, "the dictionary"), bytes, scratch);
    }
    ValuesReader reader = encoding.getValuesReader(column, ValuesType.VALUES);
    reader.initFromPage(of.getValueCount(), ByteBufferInputStream.wrap(bytes));
    // Before 1.8, parquet-java let a page's first string share a beginning with the last page's.
    if (reader instanceof RequiresPreviousReader sharing
        && previous instanceof RequiresPreviousReader) {
      sharing.setPreviousReader(previous);
    }
    previous = reader;
    return new PageValues.Other(reader, column.getPrimitiveType().getPrimitiveTypeName(), longest);
  }
}
