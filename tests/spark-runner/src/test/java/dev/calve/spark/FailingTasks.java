package dev.calve.spark;

import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.TaskContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.SparkPlugin;
import org.apache.spark.util.TaskCompletionListener;

/** Fails each task's first attempt once it has done all its work, so that every step runs twice. */
public final class FailingTasks implements SparkPlugin {
  static final AtomicInteger FAILED = new AtomicInteger();

  @Override
  public DriverPlugin driverPlugin() {
    return null;
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    return new ExecutorPlugin() {
      @Override
      public void onTaskStart() {
        if (TaskContext.get().attemptNumber() == 0) {
          TaskContext.get()
              .addTaskCompletionListener(
                  (TaskCompletionListener)
                      task -> {
                        FAILED.incrementAndGet();
                        throw new IllegalStateException("injected");
                      });
        }
      }
    };
  }
}
