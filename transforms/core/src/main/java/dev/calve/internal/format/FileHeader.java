package dev.calve.internal.format;

import dev.calve.option.Format;

/**
 * What a file says of its records. Rejects keep it, so that each can be decoded again without its
 * file: it is a stored format.
 *
 * @param text an Avro file's schema, or a CSV file's columns and dialect; else empty, but for
 *     {@link RowChanges#HEADER}
 */
public record FileHeader(Format format, String text) {}
