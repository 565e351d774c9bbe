package dev.calve.e2e.chaos;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** A TCP proxy on the loopback interface. While it is broken, it cuts most transfers part way. */
final class CuttingProxy implements AutoCloseable {
  volatile boolean isBroken;
  final AtomicInteger cutTransfers = new AtomicInteger();

  private final InetAddress loopback = InetAddress.getLoopbackAddress();
  private final ServerSocket listener = new ServerSocket(0, 100, loopback);
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Random random;

  CuttingProxy(int serverPort, long seed) throws IOException {
    random = new Random(seed);
    threads.execute(() -> accept(serverPort));
  }

  int port() {
    return listener.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }

  private void accept(int serverPort) {
    try {
      while (true) {
        Socket client = listener.accept();
        Socket server = new Socket(loopback, serverPort);
        threads.execute(() -> pass(client, server));
        threads.execute(() -> pass(server, client));
      }
    } catch (IOException closed) {
      // The test has ended.
    }
  }

  private void pass(Socket from, Socket to) {
    byte[] buffer = new byte[1 << 16];
    try (from;
        to) {
      to.setTcpNoDelay(true);
      for (int count; (count = from.getInputStream().read(buffer)) > 0; ) {
        boolean cuts = isBroken && random.nextInt(3) > 0;
        to.getOutputStream().write(buffer, 0, cuts ? random.nextInt(count) : count);
        if (cuts) {
          cutTransfers.incrementAndGet();
          return;
        }
      }
    } catch (IOException gone) {
      // One side has closed its socket, which ends the connection.
    }
  }
}
