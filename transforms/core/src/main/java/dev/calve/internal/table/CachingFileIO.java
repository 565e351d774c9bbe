package dev.calve.internal.table;

import static java.util.function.Predicate.not;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.stream.Streams;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.DelegateFileIO;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;
import org.jspecify.annotations.Nullable;

/**
 * One table's way to its store, through the {@link FileCache}. It reads a small manifest or data
 * file in one request, or in none if this process wrote it. Whether a file exists is always asked
 * of the store. It deletes nothing in S3 Tables, which refuses that and removes unused files
 * itself.
 */
record CachingFileIO(DelegateFileIO store, String table) implements DelegateFileIO {
  private static final long UNKNOWN = -1;

  /** A local disk has a cache of its own, and a FileIO of another kind may decrypt. */
  static FileIO over(FileIO io, TableMetadata table) {
    return io instanceof DelegateFileIO store
            && table.uuid() != null
            && table.location().contains("://")
            && !table.location().startsWith("file:")
        ? new CachingFileIO(store, table.uuid())
        : io;
  }

  @Override
  public InputFile newInputFile(String location) {
    return new Input(store.newInputFile(location), key(location), UNKNOWN);
  }

  @Override
  public InputFile newInputFile(String location, long length) {
    return new Input(store.newInputFile(location, length), key(location), length);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    OutputFile file = store.newOutputFile(location);
    return location.endsWith(".avro") || location.endsWith(".parquet")
        ? new Output(file, key(location))
        : file;
  }

  @Override
  public void deleteFile(String location) {
    FileCache.remove(key(location));
    if (!Stores.isS3Tables(location)) {
      store.deleteFile(location);
    }
  }

  @Override
  public void deleteFiles(Iterable<String> locations) {
    locations.forEach(location -> FileCache.remove(key(location)));
    List<String> allowed = Streams.of(locations).filter(not(Stores::isS3Tables)).toList();
    if (!allowed.isEmpty()) {
      store.deleteFiles(allowed);
    }
  }

  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    return store.listPrefix(prefix);
  }

  @Override
  public void deletePrefix(String prefix) {
    store.deletePrefix(prefix);
  }

  @Override
  public Map<String, String> properties() {
    return store.properties();
  }

  FileCache.Key key(String location) {
    return new FileCache.Key(table, location);
  }

  void tryFetch(String location) {
    try {
      fetch(store.newInputFile(location), key(location));
    } catch (RuntimeException reportedByTheRealRead) {
      // If the file is needed, reading it fails again and reports the cause.
    }
  }

  /** Null if the file turns out to be large. */
  private static byte @Nullable [] fetch(InputFile file, FileCache.Key key) {
    try (InputStream in = file.newStream()) {
      byte[] bytes = in.readNBytes(FileCache.LARGEST + 1);
      if (bytes.length > FileCache.LARGEST) {
        return null;
      }
      FileCache.put(key, bytes);
      return bytes;
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + file.location(), e);
    }
  }

  private record Input(InputFile file, FileCache.Key key, long length) implements InputFile {
    @Override
    public long getLength() {
      byte[] bytes = length == UNKNOWN ? FileCache.get(key) : null;
      return bytes == null ? file.getLength() : bytes.length;
    }

    @Override
    public SeekableInputStream newStream() {
      byte[] bytes = FileCache.get(key);
      // Of a table's files, only manifest lists are opened without a length.
      if (bytes == null
          && (length == UNKNOWN ? location().endsWith(".avro") : length <= FileCache.LARGEST)) {
        bytes = fetch(file, key);
      }
      return (bytes == null ? file : new InMemoryInputFile(location(), bytes)).newStream();
    }

    @Override
    public String location() {
      return file.location();
    }

    @Override
    public boolean exists() {
      return file.exists();
    }
  }

  private record Output(OutputFile file, FileCache.Key key) implements OutputFile {
    @Override
    public PositionOutputStream create() {
      return new Copying(file.create(), key);
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
      FileCache.remove(key);
      return new Copying(file.createOrOverwrite(), key);
    }

    @Override
    public String location() {
      return file.location();
    }

    @Override
    public InputFile toInputFile() {
      return file.toInputFile();
    }
  }

  /** Keeps a copy while the file is small, and caches it once the store has it all. */
  private static final class Copying extends PositionOutputStream {
    private final PositionOutputStream out;
    private final FileCache.Key key;
    private @Nullable ByteArrayOutputStream copy = new ByteArrayOutputStream();

    Copying(PositionOutputStream out, FileCache.Key key) {
      this.out = out;
      this.key = key;
    }

    @Override
    public long getPos() throws IOException {
      return out.getPos();
    }

    @Override
    public long storedLength() throws IOException {
      return out.storedLength();
    }

    @Override
    public void write(int value) throws IOException {
      out.write(value);
      if (copy != null) {
        copy.write(value);
      }
    }

    @Override
    public void write(byte[] bytes, int start, int count) throws IOException {
      out.write(bytes, start, count);
      if (copy != null && count <= FileCache.LARGEST - copy.size()) {
        copy.write(bytes, start, count);
      } else {
        copy = null;
      }
    }

    @Override
    public void flush() throws IOException {
      out.flush();
    }

    @Override
    public void close() throws IOException {
      ByteArrayOutputStream whole = copy;
      copy = null;
      out.close();
      if (whole != null) {
        FileCache.put(key, whole.toByteArray());
      }
    }
  }
}
