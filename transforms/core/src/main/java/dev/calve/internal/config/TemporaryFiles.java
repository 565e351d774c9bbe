package dev.calve.internal.config;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;

/** Files on local disk that last only while they are open. */
public final class TemporaryFiles {
  private TemporaryFiles() {}

  /** The file has no name once it is open, so even a killed process leaves nothing behind. */
  public static FileChannel open(String prefix) throws IOException {
    return FileChannel.open(
        Files.createTempFile(prefix, null),
        StandardOpenOption.READ,
        StandardOpenOption.WRITE,
        StandardOpenOption.DELETE_ON_CLOSE);
  }
}
