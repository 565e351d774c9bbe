package dev.calve.internal.config;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.beam.sdk.coders.CustomCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.jspecify.annotations.Nullable;

/** Encodes a record as versioned JSON, so that savepoints survive changes to its class. */
public final class StoredJsonCoder<T> extends CustomCoder<T> {
  private static final long serialVersionUID = 1L;

  private final Class<T> type;

  // A savepoint holds the coder that wrote it, and is read with that one. So this must not say
  // which versions can be read. It stays because runners compare the coders' serialized forms.
  @SuppressWarnings("unused")
  private final int version = 1;

  public StoredJsonCoder(Class<T> type) {
    this.type = type;
  }

  @Override
  public void encode(T value, OutputStream out) throws IOException {
    StringUtf8Coder.of().encode(StoredJson.writeState(requireNonNull(value)), out);
  }

  @Override
  public T decode(InputStream in) throws IOException {
    return StoredJson.readState(type, StringUtf8Coder.of().decode(in));
  }

  // A runner keeps a savepoint only if the coders are equal, which must hold across versions.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof StoredJsonCoder<?> that && type.equals(that.type);
  }

  @Override
  public int hashCode() {
    return type.getName().hashCode();
  }
}
