package dev.calve.internal.commit.upsert;

import dev.calve.internal.batch.RowKey;
import dev.calve.internal.column.BytesColumn;
import dev.calve.internal.config.StoredJson;
import dev.calve.internal.datafile.rows.DeletedVersionFiles;
import dev.calve.internal.datafile.rows.DeletedVersionFiles.Part;
import dev.calve.internal.datafile.rows.KeyLookup;
import dev.calve.internal.datafile.rows.VersionIndex;
import dev.calve.internal.table.Manifest;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.ResettableProperties;
import dev.calve.internal.table.Stores;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.commons.io.function.IOConsumer;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/**
 * The version that each deleted key had, so that an older write does not bring it back. The
 * versions are in files beside the table's metadata, which a property lists. A rollback does not
 * undo the property, which does no harm: the deletes are read again, and a live row's version
 * counts first.
 */
final class DeletedVersions implements Closeable {
  private static final int SEGMENT_BYTES = 4 << 20;

  /** A new file absorbs the older ones that are at most this many times its size. */
  private static final int MERGE_RATIO = 4;

  private final VersionIndex index = new VersionIndex();

  /** Starts a pass that keeps its deletes to itself. */
  Session openToRead(PinnedTable table) throws IOException {
    return new Session(table, false);
  }

  /** Starts a pass whose deletes {@link Session#save} puts into the next snapshot. */
  Session openToSave(PinnedTable table) throws IOException {
    return new Session(table, true);
  }

  @Override
  public void close() throws IOException {
    index.close();
  }

  /** The table's deleted versions, and those that one commit adds. */
  final class Session implements Closeable {
    private final PinnedTable table;
    private final FileIO io;
    private final @Nullable DeletedVersionFiles stored;
    private final boolean saves;
    private final List<Part> parts = new ArrayList<>();
    private final BytesColumn batch = new BytesColumn();
    private @Nullable RowKey key;
    private @Nullable DataOutputStream out;
    private String location = "";
    private long written;

    private Session(PinnedTable table, boolean saves) throws IOException {
      this.table = table;
      this.io = table.table().io();
      this.saves = saves;
      stored = DeletedVersionFiles.of(table);
      if (stored != null) {
        key = stored.key();
        parts.addAll(stored.parts());
      }
      index.keepOnly(locations());
    }

    /**
     * The highest deleted version of each distinct key. All are forgotten if the key's columns have
     * changed.
     */
    long[] find(KeyLookup lookup, RowKey by) throws IOException {
      if (!by.equals(key)) {
        clear();
        key = by;
      }
      endBatch();
      return index.find(lookup, locations(), this::read);
    }

    /** Records a delete, which the next {@link #find} sees. */
    void add(ByteBuffer rowKey, long version) {
      batch.add(
          ByteBuffer.allocate(Long.BYTES + rowKey.remaining())
              .putLong(version)
              .put(rowKey)
              .array());
    }

    /** Copies each file of which {@code kept} leaves out a record. */
    void retain(UnaryOperator<BytesColumn> kept) throws IOException {
      for (Part part : List.copyOf(parts)) {
        boolean[] isWhole = {true};
        read(part.location(), block -> isWhole[0] &= kept.apply(block).size() == block.size());
        if (!isWhole[0]) {
          read(part.location(), block -> write(kept.apply(block)));
          parts.remove(part);
        }
      }
    }

    void clear() throws IOException {
      parts.clear();
      index.clearPending();
      batch.truncate(0);
      close();
    }

    void save() throws IOException {
      endBatch();
      // A copy of a table must not depend on files that the original will delete.
      for (Part part : List.copyOf(parts)) {
        if (!table.mark().isOn(part.location())) {
          read(part.location(), this::write);
          parts.remove(part);
        }
      }
      DataOutputStream file = out;
      if (file != null) {
        parts.sort(Comparator.comparingLong(Part::keys));
        while (!parts.isEmpty() && parts.get(0).keys() <= MERGE_RATIO * written) {
          read(parts.remove(0).location(), this::write);
        }
        file.writeBoolean(false);
        file.close();
        out = null;
        parts.add(new Part(location, written));
      }
      List<Part> before = stored == null ? List.of() : stored.parts();
      if (key != null && !parts.equals(before)) {
        deleteReplaced();
        List<String> replaced =
            before.stream().filter(part -> !parts.contains(part)).map(Part::location).toList();
        String json =
            StoredJson.write(
                DeletedVersionFiles.VERSION, new DeletedVersionFiles(key, parts, replaced));
        table.setWithSnapshot(ResettableProperties.DELETED_VERSIONS, made -> json);
      }
    }

    /** Deletes the new file, unless it was saved. */
    @Override
    public void close() throws IOException {
      DataOutputStream file = out;
      out = null;
      if (file != null) {
        file.close();
        io.deleteFile(location);
      }
    }

    /**
     * Skipped if a branch may still list the files. Nessie, whose branches are hidden here, turns
     * garbage collection off.
     */
    private void deleteReplaced() {
      if (stored != null
          && table.metadata().refs().values().stream().filter(SnapshotRef::isBranch).count() <= 1
          && table.metadata().propertyAsBoolean(TableProperties.GC_ENABLED, true)) {
        stored.replaced().stream()
            .filter(file -> table.mark().isOn(file) && Stores.exists(table.table(), file))
            .forEach(io::deleteFile);
      }
    }

    private void endBatch() throws IOException {
      if (batch.size() > 0) {
        index.addPending(batch);
        if (saves) {
          write(batch);
        }
        batch.truncate(0);
      }
    }

    private void write(BytesColumn records) throws IOException {
      if (out == null) {
        String staged = Manifest.newLocation(table, ".versions");
        int name = staged.lastIndexOf('/') + 1;
        location =
            staged.substring(0, name)
                + DeletedVersionFiles.PREFIX
                + staged.substring(name + Manifest.STAGED_PREFIX.length());
        out =
            new DataOutputStream(
                new BufferedOutputStream(io.newOutputFile(location).createOrOverwrite()));
        written = 0;
      }
      out.writeBoolean(true);
      records.write(out);
      written += records.size();
    }

    private List<String> locations() {
      return parts.stream().map(Part::location).toList();
    }

    /** Joins small blocks, as every lookup reads each block of the index. */
    private void read(String file, IOConsumer<BytesColumn> blocks) throws IOException {
      if (!Stores.exists(table.table(), file)) {
        // Not a refusal: another job may have just merged the file away, which a retry will see.
        throw new IllegalArgumentException(
            "Cannot find %s, which has the versions of deleted rows. Restore it, or to forget them start the job once with %s."
                .formatted(
                    file, ResettableProperties.flag(ResettableProperties.DELETED_VERSIONS, "")));
      }
      BytesColumn joined = new BytesColumn();
      try (DataInputStream in =
          new DataInputStream(new BufferedInputStream(io.newInputFile(file).newStream()))) {
        while (in.readBoolean()) {
          BytesColumn block = new BytesColumn();
          block.read(in);
          joined.addAll(block, 0, block.size());
          if (joined.bytes() >= SEGMENT_BYTES) {
            blocks.accept(joined);
            joined.truncate(0);
          }
        }
      }
      if (joined.size() > 0) {
        blocks.accept(joined);
      }
    }
  }
}
