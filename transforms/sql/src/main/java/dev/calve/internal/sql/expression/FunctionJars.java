package dev.calve.internal.sql.expression;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.schema.query.FunctionCode;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.lang.ref.WeakReference;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.beam.sdk.util.common.ReflectHelpers;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/**
 * The jars of the user's functions. They travel inside the query, so every worker runs the bytes
 * that the launch has checked, and needs no access to where they were.
 */
public final class FunctionJars implements Serializable {
  private static final long serialVersionUID = 1L;

  /** By content. Each thread of a worker gets a copy of the query, and they share these. */
  private static final Map<String, WeakReference<FunctionJars>> IN_USE = new HashMap<>();

  private final List<byte[]> jars;
  private final String hash;
  private transient @Nullable URLClassLoader loader;

  private FunctionJars(List<byte[]> jars) {
    this.jars = jars;
    this.hash = jars.stream().map(DigestUtils::sha256Hex).collect(Collectors.joining());
  }

  public static FunctionJars of(List<FunctionCode.Jar> jars) {
    for (FunctionCode.Jar jar : jars) {
      try {
        open(jar.bytes()).close();
      } catch (IOException e) {
        throw new BadOptionException(
            "Cannot use --functionJars=" + jar.location() + ": it is not a jar.", e);
      }
    }
    return new FunctionJars(jars.stream().map(FunctionCode.Jar::bytes).toList()).shared();
  }

  /**
   * A class of the jars sees only them and Java, so their libraries never clash with Calve's or the
   * runner's. Any other class comes from the class path.
   */
  public Class<?> load(String name) throws ClassNotFoundException {
    URLClassLoader own = loader();
    boolean isInJars = own.findResource(name.replace('.', '/') + ".class") != null;
    return Class.forName(
        name, true, isInJars ? own : ReflectHelpers.findClassLoader(FunctionJars.class));
  }

  private synchronized URLClassLoader loader() {
    if (loader == null) {
      List<URL> folders = new ArrayList<>();
      try {
        for (byte[] jar : jars) {
          folders.add(
              new URL("calve-jar", "", -1, "/" + folders.size() + "/", new Entries(open(jar))));
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      loader =
          new URLClassLoader(folders.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    }
    return loader;
  }

  private static ZipFile open(byte[] jar) throws IOException {
    return ZipFile.builder().setByteArray(jar).get();
  }

  private FunctionJars shared() {
    synchronized (IN_USE) {
      IN_USE.values().removeIf(each -> each.get() == null);
      WeakReference<FunctionJars> known = IN_USE.get(hash);
      FunctionJars same = known == null ? null : known.get();
      if (same == null) {
        IN_USE.put(hash, new WeakReference<>(this));
      }
      return same == null ? this : same;
    }
  }

  private Object readResolve() {
    return shared();
  }

  /** Serves a jar from memory as a folder, so that a killed job leaves no file behind. */
  private static final class Entries extends URLStreamHandler {
    private final ZipFile jar;

    Entries(ZipFile jar) {
      this.jar = jar;
    }

    @Override
    protected URLConnection openConnection(URL url) throws IOException {
      ZipArchiveEntry entry =
          jar.getEntry(URI.create(url.getPath()).getPath().replaceFirst("/\\d+/", ""));
      if (entry == null) {
        throw new FileNotFoundException(url.getPath());
      }
      return new URLConnection(url) {
        @Override
        public void connect() {}

        @Override
        public InputStream getInputStream() throws IOException {
          return jar.getInputStream(entry);
        }
      };
    }
  }
}
