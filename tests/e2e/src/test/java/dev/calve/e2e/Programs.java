package dev.calve.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * The programs that {@code tests/programs/run} installs. Tests that use them have the {@link #TAG}.
 */
final class Programs {
  static final String TAG = "programs";

  private Programs() {}

  /** A file in the {@code bin} of what one list of packages installed. */
  static String find(String list, String program) {
    String folder = System.getenv("CALVE_PROGRAMS");
    assertThat(folder)
        .as("Cannot find %s: start this test with tests/programs/run.", program)
        .isNotNull();
    return Path.of(folder, list, "bin", program).toString();
  }

  /** Runs a command to its end, and returns its standard output. */
  static byte[] run(List<String> command) throws IOException, InterruptedException {
    Path errors = Files.createTempFile("calve-program", ".txt");
    try {
      Process process =
          new ProcessBuilder(command)
              .directory(errors.getParent().toFile())
              .redirectError(errors.toFile())
              .start();
      byte[] out = process.getInputStream().readAllBytes();
      assertThat(process.waitFor()).as("%s: %s", command, Files.readString(errors)).isZero();
      return out;
    } finally {
      Files.delete(errors);
    }
  }

  static int freePort() throws IOException {
    try (java.net.ServerSocket socket =
        new java.net.ServerSocket(0, 1, java.net.InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
