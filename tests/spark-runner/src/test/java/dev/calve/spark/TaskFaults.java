package dev.calve.spark;

import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.SparkPlugin;
import org.apache.spark.util.TaskCompletionListener;

/** Faults for a local Spark's tasks, as a plugin. */
public final class TaskFaults implements SparkPlugin {
  private static volatile Runnable atStart = () -> {};

  /** Fails each task's first attempt once it has done all its work. */
  static void runEachTwice() {
    TaskCompletionListener fail =
        task -> {
          throw new IllegalStateException("injected");
        };
    install(
        () -> {
          if (TaskContext.get().attemptNumber() == 0) {
            TaskContext.get().addTaskCompletionListener(fail);
          }
        });
  }

  /** Before the first retry, takes away all shuffle files and cached partitions. */
  static void loseAllAtFirstRetry() {
    install(
        () -> {
          if (TaskContext.get().attemptNumber() > 0) {
            atStart = () -> {};
            SparkEnv spark = SparkEnv.get();
            ((MapOutputTrackerMaster) spark.mapOutputTracker()).removeOutputsOnExecutor("driver");
            new JavaSparkContext(SparkContext.getOrCreate())
                .getPersistentRDDs()
                .keySet()
                .forEach(id -> spark.blockManager().master().removeRdd(id, true));
          }
        });
  }

  static void remove() {
    System.clearProperty("spark.plugins");
  }

  private static void install(Runnable fault) {
    atStart = fault;
    System.setProperty("spark.plugins", TaskFaults.class.getName());
  }

  @Override
  public DriverPlugin driverPlugin() {
    return null;
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    return new ExecutorPlugin() {
      @Override
      public void onTaskStart() {
        atStart.run();
      }
    };
  }
}
