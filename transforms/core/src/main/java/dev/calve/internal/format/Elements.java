package dev.calve.internal.format;

import dev.calve.internal.ledger.rejects.RejectContext;
import dev.calve.option.Format;

/**
 * Marks the records that were elements of a JSON array, and so are never split again. Rejects keep
 * both marks, so they are a stored format.
 */
public final class Elements {
  /** For elements that were cut from a message or line, and share its key and metadata. */
  public static final FileHeader HEADER = new FileHeader(Format.JSON, RejectContext.ELEMENT);

  private Elements() {}

  /** For an element that a file's reader found. No other JSON record of a file has a key. */
  public static byte[] key() {
    return new byte[0];
  }
}
