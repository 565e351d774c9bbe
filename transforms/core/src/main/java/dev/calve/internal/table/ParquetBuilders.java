package dev.calve.internal.table;

import java.net.URL;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Iceberg makes a Hadoop configuration for each file, which searches the thread's class path for
 * XML files and parses them. That costs twice as much as all the rest of a small file.
 */
final class ParquetBuilders {
  private static final ClassLoader WITHOUT_RESOURCES =
      new ClassLoader(ParquetBuilders.class.getClassLoader()) {
        @Override
        public @Nullable URL getResource(String name) {
          return null;
        }
      };

  private ParquetBuilders() {}

  /** Makes a builder while that search finds nothing. */
  static <T> T quickly(Supplier<T> builder) {
    Thread thread = Thread.currentThread();
    ClassLoader usual = thread.getContextClassLoader();
    thread.setContextClassLoader(WITHOUT_RESOURCES);
    try {
      return builder.get();
    } finally {
      thread.setContextClassLoader(usual);
    }
  }
}
