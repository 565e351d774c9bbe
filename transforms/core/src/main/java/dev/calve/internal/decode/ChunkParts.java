package dev.calve.internal.decode;

import dev.calve.internal.format.Codec;
import dev.calve.internal.format.codecs.Codecs;
import dev.calve.internal.format.json.Parts;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.internal.source.RawRecords;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** A range of the records in a chunk that has batches. Its indexes start at zero. */
record ChunkParts(Parts all, int from, int to) {
  /** All of them, or null if the records have no batch. */
  static @Nullable ChunkParts of(RawRecords records, Codecs codecs) {
    Parts all = records.parts(codecs);
    return all == null ? null : new ChunkParts(all, 0, all.size());
  }

  int size() {
    return to - from;
  }

  int message(int index) {
    return all.message(from + index);
  }

  int ordinal(int index) {
    return all.ordinal(from + index);
  }

  int start(int index) {
    return all.start(from + index);
  }

  int end(int index) {
    return all.end(from + index);
  }

  boolean isWhole(int index) {
    return ordinal(index) == Parts.WHOLE;
  }

  boolean isElement(int index) {
    return all.isElement(from + index);
  }

  @Nullable BadRecord fault(int index) {
    return all.fault(from + index);
  }

  /** Reads a record by its index. {@code whole} reads a message, by its index in the chunk. */
  IntPredicate filler(IntPredicate whole, byte[] data, Codec.Reader elements) {
    return index -> {
      BadRecord fault = fault(index);
      if (fault != null) {
        throw fault;
      }
      return isWhole(index)
          ? whole.test(message(index))
          : elements.read(data, start(index), end(index));
    };
  }

  /** Ranges that each fit in memory, although every record gets its message's key and metadata. */
  List<ChunkParts> sections(RawRecords records) {
    List<ChunkParts> sections = new ArrayList<>();
    int first = from;
    long bytes = 0;
    long shared = 0;
    for (int part = from; part < to; part++) {
      shared = all.ordinal(part) > 0 ? shared : records.sharedBytes(all.message(part));
      bytes += shared;
      if (bytes >= DecodePass.MOST_BYTES / 2 || part == to - 1) {
        sections.add(new ChunkParts(all, first, part + 1));
        first = part + 1;
        bytes = 0;
      }
    }
    return sections;
  }
}
