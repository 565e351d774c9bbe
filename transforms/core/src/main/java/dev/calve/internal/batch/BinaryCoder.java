package dev.calve.internal.batch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.calve.internal.config.StoredJson;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.beam.sdk.coders.CustomCoder;
import org.jspecify.annotations.Nullable;

/** A coder for elements made of columns. Each element starts with its format's version. */
public abstract class BinaryCoder<T> extends CustomCoder<T> {
  private static final long serialVersionUID = 1L;

  protected abstract void write(T value, DataOutput out) throws IOException;

  protected abstract T read(DataInput in) throws IOException;

  @Override
  public final void encode(T value, OutputStream stream) throws IOException {
    stream.write(StoredJson.STATE_VERSION);
    write(requireNonNull(value), new DataOutputStream(stream));
  }

  @Override
  public final T decode(InputStream stream) throws IOException {
    DataInputStream in = new DataInputStream(stream);
    StoredJson.requireKnown("the job's state", in.readUnsignedByte(), StoredJson.STATE_VERSION);
    return read(in);
  }

  protected static void writeBytes(byte @Nullable [] bytes, DataOutput out) throws IOException {
    out.writeInt(bytes == null ? -1 : bytes.length);
    if (bytes != null) {
      out.write(bytes);
    }
  }

  protected static byte @Nullable [] readBytes(DataInput in) throws IOException {
    int length = in.readInt();
    if (length < 0) {
      return null;
    }
    byte[] bytes = new byte[length];
    in.readFully(bytes);
    return bytes;
  }

  /** Unlike {@code writeUTF}, this takes text of any length, and null. */
  protected static void writeText(@Nullable String text, DataOutput out) throws IOException {
    writeBytes(text == null ? null : text.getBytes(UTF_8), out);
  }

  protected static @Nullable String readText(DataInput in) throws IOException {
    byte[] bytes = readBytes(in);
    return bytes == null ? null : new String(bytes, UTF_8);
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof BinaryCoder<?> && getClass().isInstance(other);
  }

  @Override
  public final int hashCode() {
    return getClass().getName().hashCode();
  }
}
