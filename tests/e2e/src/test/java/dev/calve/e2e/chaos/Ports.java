package dev.calve.e2e.chaos;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Ports for jobs, which take seconds to bind theirs. The system hands out none this low, and a run
 * keeps others out of its block by listening on the first.
 */
final class Ports implements AutoCloseable {
  private static final int FIRST = 21_000;
  private static final int BLOCK = 100;
  private static final int BLOCKS = 50;

  private final ServerSocket claim = claim();
  private final AtomicInteger taken = new AtomicInteger();

  Ports() throws IOException {}

  int next() {
    return claim.getLocalPort() + 1 + taken.getAndIncrement() % (BLOCK - 1);
  }

  @Override
  public void close() throws IOException {
    claim.close();
  }

  private static ServerSocket claim() throws IOException {
    for (int block = 0; ; block++) {
      try {
        return new ServerSocket(FIRST + block * BLOCK, 1, InetAddress.getLoopbackAddress());
      } catch (BindException inUse) {
        if (block == BLOCKS) {
          throw inUse;
        }
      }
    }
  }
}
