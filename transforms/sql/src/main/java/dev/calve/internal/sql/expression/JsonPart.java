package dev.calve.internal.sql.expression;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A value inside a JSON document. Texts are in UTF-8. */
sealed interface JsonPart permits TextPart, VariantPart {
  /** The text of a string, a number or a boolean, with no quotes. Anything else gives null. */
  byte @Nullable [] scalar();

  /** The value as JSON with no spaces. JSON's null gives null. */
  byte @Nullable [] json();

  boolean isArray();

  /** Only for an array. */
  void forEachElement(Consumer<JsonPart> each);
}
