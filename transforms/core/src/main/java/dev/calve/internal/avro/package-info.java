/** Decodes Avro's binary encoding. */
@NullMarked
package dev.calve.internal.avro;

import org.jspecify.annotations.NullMarked;
