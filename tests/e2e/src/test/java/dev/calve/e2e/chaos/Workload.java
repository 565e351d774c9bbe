package dev.calve.e2e.chaos;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One job's input, which flows until it is paused, and what its tables must hold. */
interface Workload {
  /** The job's template and its own flags. */
  List<String> arguments();

  /** The table that has the job's positions. */
  String anchor();

  /** Those that the audit finds rows in. */
  List<String> tables();

  /** Changes the shape of the input. An audit has passed since the last call. */
  default void evolve() throws Exception {}

  /** Returns once the source has all that was sent. */
  void pause() throws Exception;

  void resume() throws Exception;

  /** What the job has yet to do, by its own account, before its tables must be exact. */
  Optional<String> awaited() throws Exception;

  /** Reads the tables. The input is paused. */
  List<Comparison> compare() throws Exception;

  /** What has really happened. A run fails if one of these is zero. */
  Map<String, Long> counts() throws Exception;
}
