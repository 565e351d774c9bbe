package dev.calve.internal.sql.totals;

import dev.calve.internal.config.RefusedException;
import dev.calve.internal.schema.query.Aggregation;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * One group's totals. Its state is a version, a hash of the query's signature, the number of
 * records, and each total.
 */
final class Group {
  /** Version 1 had each value of a {@link ValueCounts} whole, with twelve bytes around it. */
  private static final int VERSION = 2;

  private static final int USUAL_BYTES = 64;

  final Total[] totals;
  long records;

  Group(Grouping query) {
    totals = new Total[query.aggregates().size()];
    Arrays.setAll(totals, i -> query.aggregates().get(i).newTotal(query.deletes()));
  }

  void merge(byte[] bytes, int signature) {
    ByteBuffer state = ByteBuffer.wrap(bytes);
    try {
      int version = state.get();
      if (version > VERSION) {
        throw new RefusedException(
            "Cannot read totals of format version "
                + version
                + ": this Calve reads up to version "
                + VERSION
                + ". Upgrade Calve.");
      } else if (state.getInt() != signature) {
        throw new RefusedException(
            "Cannot add up totals of different queries. Start the job without its state, or on a"
                + " new table.");
      }
      records += state.getLong();
      for (Total total : totals) {
        total.merge(state, version);
      }
    } catch (BufferUnderflowException | NumberFormatException e) {
      throw new RefusedException(
          "Cannot read "
              + Aggregation.STATE
              + " in a row of the totals: another program has changed it. Roll that back, or start"
              + " the job on a new table.");
    }
  }

  long valueBytes() {
    long bytes = 0;
    for (Total total : totals) {
      bytes += total.valueBytes();
    }
    return bytes;
  }

  byte[] state(int signature) {
    // Sized up front, as growing would double the memory of a large state.
    ByteArrayOutputStream bytes =
        new ByteArrayOutputStream((int) valueBytes() + USUAL_BYTES * (totals.length + 1));
    try (DataOutputStream out = new DataOutputStream(bytes)) {
      out.writeByte(VERSION);
      out.writeInt(signature);
      out.writeLong(records);
      for (Total total : totals) {
        total.write(out);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }
}
