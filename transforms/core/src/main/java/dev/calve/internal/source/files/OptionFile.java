package dev.calve.internal.source.files;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Causes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.util.Optional;
import org.apache.beam.sdk.io.FileSystems;

/** Reads all of a file that an option names, from any of Beam's file systems. */
public final class OptionFile {
  private OptionFile() {}

  public static byte[] read(String option, String path, int mostBytes) {
    String failure = "Cannot read --" + option + "=" + path + ": ";
    Optional<String> obstacle = Schemes.obstacle(path);
    if (obstacle.isPresent()) {
      throw new BadOptionException(failure + obstacle.get());
    }
    byte[] bytes;
    try (InputStream in =
        Channels.newInputStream(FileSystems.open(FileSystems.matchNewResource(path, false)))) {
      bytes = in.readNBytes(mostBytes + 1);
    } catch (IOException | RuntimeException e) {
      throw new BadOptionException(failure + Causes.describe(e), e);
    }
    if (bytes.length > mostBytes) {
      throw new BadOptionException(failure + "it is larger than " + (mostBytes >> 20) + " MB.");
    }
    return bytes;
  }
}
