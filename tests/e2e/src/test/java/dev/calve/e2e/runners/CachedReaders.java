package dev.calve.e2e.runners;

import dev.calve.testing.Run;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.beam.sdk.io.UnboundedSource.UnboundedReader;
import org.apache.beam.sdk.util.MemoizingPerInstantiationSerializableSupplier;
import org.apache.beam.sdk.util.SerializableUtils;
import org.apache.beam.vendor.guava.v32_1_2_jre.com.google.common.cache.Cache;
import org.apache.commons.lang3.reflect.FieldUtils;

/**
 * The readers that Beam's {@code UnboundedSourceAsSDFWrapperFn} keeps between two reads. One that
 * it does not find there it makes anew from the checkpoint mark, as when Dataflow has moved the
 * work to another worker. Beam has no public way to them.
 */
final class CachedReaders {
  private CachedReaders() {}

  /** Takes each reader of the newest job away from it, once. */
  static void loseAll(Run run, int readers) {
    Set<ByteBuffer> lost = new HashSet<>();
    run.until(
        "each reader to be lost",
        () -> {
          lose(lost);
          return lost.size() >= readers;
        });
  }

  static int count() throws ReflectiveOperationException {
    return newestCache().size();
  }

  /** Beam leaves them open when a job fails, and their clients would go on in this process. */
  static void closeLeftovers() throws Exception {
    lose(new HashSet<>());
  }

  private static void lose(Set<ByteBuffer> lost) throws ReflectiveOperationException, IOException {
    Map<?, ?> cache = newestCache();
    for (Map.Entry<?, ?> entry : List.copyOf(cache.entrySet())) {
      var reader = (UnboundedReader<?>) FieldUtils.readField(entry.getValue(), "reader", true);
      ByteBuffer source =
          ByteBuffer.wrap(SerializableUtils.serializeToByteArray(reader.getCurrentSource()));
      if (!lost.contains(source) && cache.remove(entry.getKey(), entry.getValue())) {
        lost.add(source);
        reader.close();
      }
    }
  }

  private static Map<?, ?> newestCache() throws ReflectiveOperationException {
    var all =
        (Map<?, ?>)
            FieldUtils.readStaticField(
                MemoizingPerInstantiationSerializableSupplier.class, "staticCache", true);
    return all.entrySet().stream()
        .filter(entry -> entry.getValue() instanceof Cache)
        .max(Comparator.comparing(entry -> (Integer) entry.getKey()))
        .<Map<?, ?>>map(entry -> ((Cache<?, ?>) entry.getValue()).asMap())
        .orElse(Map.of());
  }
}
