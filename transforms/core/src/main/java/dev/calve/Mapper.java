package dev.calve;

import java.io.Serializable;
import org.apache.beam.sdk.values.Row;

/**
 * Your own step from one record to any number of rows. It runs inside {@link WriteEvents}, so the
 * source's positions pass through it, and each record takes effect once with no runner state.
 *
 * <p>Each thread that decodes has its own copy. A record that is read again after a crash is mapped
 * again, so side effects can repeat.
 *
 * @param <InputT> {@link RawRecord} or {@link Row}
 */
@FunctionalInterface
public interface Mapper<InputT> extends Serializable {
  /**
   * Returns the record's rows, which must not be changed afterwards.
   *
   * @throws Exception to reject the record, with all its rows. An {@link Error} or an interruption
   *     fails the job instead.
   */
  Iterable<Row> map(InputT input) throws Exception;

  /** Runs before this copy's first record. If it throws, the job fails. */
  default void setUp() throws Exception {}

  /** Runs when a copy that was set up is no longer needed, unless its process is killed. */
  default void tearDown() throws Exception {}
}
