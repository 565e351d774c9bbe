/** Debezium's change events, in JSON or Avro. */
@NullMarked
package dev.calve.internal.debezium;

import org.jspecify.annotations.NullMarked;
