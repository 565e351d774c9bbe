package dev.calve.internal.source.cdc.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.mysql.cj.MysqlConnection;
import com.mysql.cj.NativeSession;
import com.mysql.cj.protocol.SocketConnection;
import dev.calve.internal.source.cdc.database.Sql;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Asks for the binlog on the socket of a JDBC connection, and reads its packets. So the log has
 * just the login and the TLS that queries have.
 */
final class BinlogSocket implements AutoCloseable {
  private static final String ACTION = "read the binlog of";
  private static final byte COM_BINLOG_DUMP = 0x12;

  /** A packet of this size goes on in the next. */
  private static final int FULL_PACKET = 0xFF_FFFF;

  private static final int WAIT_MILLIS = 2;

  /**
   * The server sends a heartbeat each second, so a longer silence is a connection that has died.
   */
  private static final Duration SILENCE = Duration.ofMinutes(2);

  private final Sql sql;
  private final Socket socket;
  private final DataInputStream in;
  private final boolean hasChecksums;
  private long heardAt = System.nanoTime();

  BinlogSocket(Sql sql, String file, long offset) {
    this.sql = sql;
    sql.execute(
        ACTION,
        "SET @master_binlog_checksum = @@global.binlog_checksum, @source_binlog_checksum ="
            + " @@global.binlog_checksum",
        "SET @master_heartbeat_period = 1000000000, @source_heartbeat_period = 1000000000");
    this.hasChecksums =
        sql.one(ACTION, "SELECT @source_binlog_checksum <> 'NONE'", row -> row.getBoolean(1));
    SocketConnection wire =
        sql.with(
            ACTION,
            connection ->
                ((NativeSession) connection.unwrap(MysqlConnection.class).getSession())
                    .getProtocol()
                    .getSocketConnection());
    this.socket = sql.with(ACTION, any -> wire.getMysqlSocket());
    this.in =
        sql.with(
            ACTION,
            any -> {
              byte[] name = file.getBytes(UTF_8);
              int length = 1 + Integer.BYTES + Short.BYTES + Integer.BYTES + name.length;
              ByteBuffer request =
                  ByteBuffer.allocate(Integer.BYTES + length).order(ByteOrder.LITTLE_ENDIAN);
              // The server drops a replica when another comes with the same id.
              int id = ThreadLocalRandom.current().nextInt(1 << 30, Integer.MAX_VALUE);
              wire.getMysqlOutput()
                  .write(
                      request
                          .putInt(length)
                          .put(COM_BINLOG_DUMP)
                          .putInt((int) offset)
                          .putShort((short) 0)
                          .putInt(id)
                          .put(name)
                          .array());
              wire.getMysqlOutput().flush();
              return new DataInputStream(new BufferedInputStream(wire.getMysqlInput(), 1 << 16));
            });
  }

  /** Whether the events before the first description of their format end in a checksum. */
  boolean hasChecksums() {
    return hasChecksums;
  }

  /** The next event with its header, unless nothing has arrived. */
  Optional<ByteBuffer> next() {
    return sql.with(ACTION, any -> hasArrived() ? Optional.of(event(packet())) : Optional.empty());
  }

  @Override
  public void close() {
    sql.close();
  }

  private boolean hasArrived() throws IOException {
    if (in.available() == 0) {
      socket.setSoTimeout(WAIT_MILLIS);
      try {
        in.mark(1);
        in.readByte();
        in.reset();
      } catch (SocketTimeoutException e) {
        if (System.nanoTime() - heardAt > SILENCE.toNanos()) {
          throw e;
        }
        return false;
      } finally {
        socket.setSoTimeout((int) SILENCE.toMillis());
      }
    }
    heardAt = System.nanoTime();
    return true;
  }

  private byte[] packet() throws IOException {
    byte[] whole = new byte[0];
    for (int length = FULL_PACKET; length == FULL_PACKET; ) {
      length = Integer.reverseBytes(in.readInt()) & FULL_PACKET;
      whole = Arrays.copyOf(whole, whole.length + length);
      in.readFully(whole, whole.length - length, length);
    }
    return whole;
  }

  private static ByteBuffer event(byte[] packet) throws IOException, SQLException {
    ByteBuffer bytes = ByteBuffer.wrap(packet).order(ByteOrder.LITTLE_ENDIAN);
    byte status = bytes.get();
    if (status == (byte) 0xFF) {
      int code = bytes.getShort() & 0xFFFF;
      String state = new String(BinlogEvent.bytes(bytes, "#HY000".length()), UTF_8).substring(1);
      throw new SQLException(UTF_8.decode(bytes).toString(), state, code);
    } else if (status != 0) {
      throw new EOFException("the server has ended the binlog");
    }
    return bytes.slice().order(ByteOrder.LITTLE_ENDIAN);
  }
}
