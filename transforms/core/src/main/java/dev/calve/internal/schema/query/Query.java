package dev.calve.internal.schema.query;

import java.io.Serializable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.StructType;

/** A planned query. It is immutable, and holds nothing of the planner. */
public interface Query extends Serializable {
  /** The name of the table that stands for the input in SQL. */
  String EVENTS = "events";

  From from();

  /** The columns of the input that it reads. */
  default Schema input() {
    return from().input();
  }

  /** The columns that it makes, without those of a {@code *} that stands for the whole record. */
  StructType output();

  /** Whether it calls a function of the user's. */
  boolean callsUsersCode();

  /** Whether it is sure to make the same rows of a record, whenever it runs. */
  default boolean isRepeatable() {
    return from().lookups().isEmpty() && !callsUsersCode();
  }
}
