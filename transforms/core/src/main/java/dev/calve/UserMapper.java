package dev.calve;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Causes;
import dev.calve.internal.decode.ChunkInput;
import dev.calve.internal.decode.Mapping;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.util.SerializableUtils;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/** Gives the decoder a {@link Mapper}, as it knows nothing of this package. */
record UserMapper<InputT>(Mapper<InputT> mapper, Class<InputT> takes) implements Mapping.Code {
  /** {@code input} is null for a mapper of raw records. */
  static <InputT> Mapping mapping(
      Mapper<InputT> mapper, Class<InputT> takes, @Nullable Schema input, Schema output) {
    String name = mapper.getClass().getName().replaceFirst("\\$\\$Lambda.*", "");
    String shown = mapper.getClass().isSynthetic() ? "a lambda in " + name : name;
    if (output.getFieldCount() == 0 || (input != null && input.getFieldCount() == 0)) {
      throw new BadOptionException("Cannot use " + shown + " with a schema that has no fields.");
    }
    UserMapper<InputT> code = new UserMapper<>(mapper, takes);
    try {
      SerializableUtils.serializeToByteArray(code);
    } catch (IllegalArgumentException e) {
      throw new BadOptionException(
          "Cannot send %s to the workers: %s. Make that field transient, and fill it in setUp."
              .formatted(shown, Causes.describe(e)));
    }
    return new Mapping(shown, input, output, code);
  }

  @Override
  public Class<?> origin() {
    return mapper.getClass();
  }

  @Override
  public Iterable<Row> map(Object input) throws Exception {
    return mapper.map(
        takes.cast(
            input instanceof ChunkInput.Raw raw
                ? new RawRecord(raw.value(), raw.key(), raw.topic(), raw.metadata())
                : input));
  }

  @Override
  public void setUp() throws Exception {
    mapper.setUp();
  }

  @Override
  public void tearDown() throws Exception {
    mapper.tearDown();
  }
}
