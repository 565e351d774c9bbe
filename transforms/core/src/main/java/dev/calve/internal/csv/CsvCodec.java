package dev.calve.internal.csv;

import dev.calve.Format;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.convert.StructSlot;
import dev.calve.internal.format.Codec;
import dev.calve.internal.format.FileHeader;
import dev.calve.internal.format.TextSettings;
import java.io.Reader;
import org.jspecify.annotations.Nullable;

/** Decodes rows of CSV. */
public final class CsvCodec implements Codec {
  public CsvCodec(Format format, @Nullable FileHeader header, TextSettings settings) {}

  @Override
  public Reader reader(StructSlot row) {
    throw new BadOptionException("Cannot read CSV yet.");
  }
}
