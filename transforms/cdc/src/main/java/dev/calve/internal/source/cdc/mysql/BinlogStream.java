package dev.calve.internal.source.cdc.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.calve.internal.ledger.LogPoint;
import dev.calve.internal.source.cdc.database.Failures;
import dev.calve.internal.source.cdc.database.Sql;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;
import java.util.zip.CRC32;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/**
 * The events of a server's binlog from a point on, checked, and with compressed transactions
 * unpacked.
 */
final class BinlogStream implements BinlogEvents {
  /** Where a file's first event begins. */
  static final long FIRST_OFFSET = 4;

  private static final int TYPE_AT = 4;
  private static final int LENGTH_AT = 9;
  private static final int END_AT = 13;
  private static final long OFFSET_BITS = 0xFFFF_FFFFL;

  // The fields before a compressed transaction.
  private static final int LAST_FIELD = 0;
  private static final int COMPRESSION_FIELD = 2;
  private static final int ZSTD = 0;

  private final BinlogSocket socket;
  private final LogPoint from;
  private LogPoint at;
  private boolean hasChecksums;
  private @Nullable InputStream payload;

  /**
   * The protocol has 32 bits for an offset, so one beyond them is reached from the file's
   * beginning.
   */
  BinlogStream(Sql connection, LogPoint from) {
    this.from = from;
    this.at =
        LogPoint.inFile(from.file(), from.offset() > OFFSET_BITS ? FIRST_OFFSET : from.offset());
    this.socket = new BinlogSocket(connection, at.file(), at.offset());
    this.hasChecksums = socket.hasChecksums();
  }

  /** An event has only the lower bits of its end. One that is not from the file has none. */
  static long endAfter(long offset, int lowerBits) {
    return lowerBits == 0 ? offset : offset + ((lowerBits - offset) & OFFSET_BITS);
  }

  @Override
  public @Nullable BinlogEvent next() {
    while (true) {
      BinlogEvent event = payload != null ? Uncheck.get(this::unpack).orElse(null) : null;
      ByteBuffer bytes = event != null ? null : socket.next().orElse(null);
      if (bytes == null) {
        return event;
      }
      event = receive(bytes);
      boolean isNew = event.type() == BinlogEvent.ROTATE ? !at.isBefore(from) : from.isBefore(at);
      if (isNew && event.type() == BinlogEvent.TRANSACTION_PAYLOAD) {
        payload = open(event.read());
      } else if (isNew) {
        return event;
      }
    }
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(payload);
    socket.close();
  }

  private BinlogEvent receive(ByteBuffer bytes) {
    int type = bytes.get(TYPE_AT) & 0xFF;
    int limit = bytes.limit() - Integer.BYTES;
    if (type == BinlogEvent.FORMAT_DESCRIPTION) {
      hasChecksums = bytes.get(limit - 1) != 0;
    } else if (hasChecksums) {
      CRC32 sum = new CRC32();
      sum.update(bytes.slice(0, limit));
      if ((int) sum.getValue() != bytes.getInt(limit)) {
        throw Failures.transientFailure(
            "Cannot read the binlog after " + at + ": an event's checksum is wrong.");
      }
    }
    ByteBuffer body =
        bytes
            .slice(
                BinlogEvent.HEADER_BYTES,
                (hasChecksums ? limit : bytes.limit()) - BinlogEvent.HEADER_BYTES)
            .order(ByteOrder.LITTLE_ENDIAN);
    if (type == BinlogEvent.ROTATE) {
      at =
          LogPoint.inFile(
              UTF_8.decode(body.slice(Long.BYTES, body.limit() - Long.BYTES)).toString(),
              body.getLong(0));
    } else if (type != BinlogEvent.HEARTBEAT && type != BinlogEvent.HEARTBEAT_V2) {
      at = LogPoint.inFile(at.file(), endAfter(at.offset(), bytes.getInt(END_AT)));
    }
    return new BinlogEvent(type, Integer.toUnsignedLong(bytes.getInt(0)), body, at);
  }

  private static InputStream open(ByteBuffer body) {
    boolean isCompressed = false;
    for (long field = BinlogEvent.packed(body);
        field != LAST_FIELD;
        field = BinlogEvent.packed(body)) {
      ByteBuffer value = ByteBuffer.wrap(BinlogEvent.bytes(body, (int) BinlogEvent.packed(body)));
      isCompressed |= field == COMPRESSION_FIELD && BinlogEvent.packed(value) == ZSTD;
    }
    InputStream stored =
        new ByteArrayInputStream(
            body.array(), body.arrayOffset() + body.position(), body.remaining());
    return isCompressed
        ? Uncheck.get(() -> new BufferedInputStream(new ZstdInputStreamNoFinalizer(stored)))
        : stored;
  }

  /** The next event within a compressed transaction, which has no checksum of its own. */
  private Optional<BinlogEvent> unpack() throws IOException {
    InputStream in = requireNonNull(payload);
    ByteBuffer header =
        ByteBuffer.wrap(in.readNBytes(BinlogEvent.HEADER_BYTES)).order(ByteOrder.LITTLE_ENDIAN);
    if (!header.hasRemaining()) {
      payload = null;
      in.close();
      return Optional.empty();
    }
    byte[] body = IOUtils.readFully(in, header.getInt(LENGTH_AT) - BinlogEvent.HEADER_BYTES);
    return Optional.of(
        new BinlogEvent(
            header.get(TYPE_AT) & 0xFF,
            Integer.toUnsignedLong(header.getInt(0)),
            ByteBuffer.wrap(body),
            at));
  }
}
