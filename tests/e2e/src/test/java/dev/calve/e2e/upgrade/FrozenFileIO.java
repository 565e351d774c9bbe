package dev.calve.e2e.upgrade;

import dev.calve.internal.faults.Faults;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.io.SupportsPrefixOperations;

/** Lets Iceberg read and write the locations of {@link Frozen}. */
public final class FrozenFileIO implements SupportsPrefixOperations {
  private static final long serialVersionUID = 1L;

  /** The system property with the location of a table whose commits wait for {@link #PAUSED}. */
  static final String PAUSES_IN = "calve.frozen.pausesIn";

  /** A commit that pauses makes this file, and goes on when it is deleted. */
  static final String PAUSED = Frozen.ROOT + "paused";

  private static volatile String crashesIn;

  /** Makes commits to the table at this location crash. Null turns that off. */
  static void crashCommitsTo(String table) {
    crashesIn = table;
  }

  @Override
  public Map<String, String> properties() {
    return Map.of();
  }

  @Override
  public InputFile newInputFile(String location) {
    return new Input(location);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    if (isCommit(location, crashesIn)) {
      throw new Faults.Crash();
    }
    if (isCommit(location, System.getProperty(PAUSES_IN))) {
      Path paused = Uncheck.get(() -> Files.createFile(Frozen.path(PAUSED)));
      while (Files.exists(paused)) {
        LockSupport.parkNanos(10_000_000);
      }
    }
    return new Output(location);
  }

  @Override
  public void deleteFile(String location) {
    Uncheck.run(() -> Files.deleteIfExists(Frozen.path(location)));
  }

  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    File folder = Frozen.path(prefix).toFile();
    if (!folder.exists()) {
      return List.of();
    }
    return FileUtils.listFiles(folder, null, true).stream()
        .map(
            file ->
                new FileInfo(Frozen.location(file.toPath()), file.length(), file.lastModified()))
        .toList();
  }

  @Override
  public void deletePrefix(String prefix) {
    throw new UnsupportedOperationException();
  }

  private static boolean isCommit(String location, String table) {
    return table != null && location.startsWith(table + "/") && location.endsWith(".metadata.json");
  }

  private record Input(String location) implements InputFile {
    @Override
    public long getLength() {
      return local().getLength();
    }

    @Override
    public SeekableInputStream newStream() {
      return local().newStream();
    }

    @Override
    public boolean exists() {
      return local().exists();
    }

    private InputFile local() {
      return org.apache.iceberg.Files.localInput(Frozen.path(location).toFile());
    }
  }

  private record Output(String location) implements OutputFile {
    @Override
    public PositionOutputStream create() {
      return local().create();
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
      return local().createOrOverwrite();
    }

    @Override
    public InputFile toInputFile() {
      return new Input(location);
    }

    private OutputFile local() {
      return org.apache.iceberg.Files.localOutput(Frozen.path(location).toFile());
    }
  }
}
