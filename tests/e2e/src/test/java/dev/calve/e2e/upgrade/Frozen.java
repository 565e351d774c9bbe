package dev.calve.e2e.upgrade;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.internal.table.CatalogSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;

/**
 * Archives of what a version of Calve stored. Tables and ledgers hold absolute locations, so these
 * have a made-up scheme, which stands for the folder of the test that is running.
 */
public final class Frozen {
  static final String SCHEME = "frozen";
  public static final String ROOT = SCHEME + "://";

  /** The system property that gives the folder to a job in another process. */
  static final String MOUNT = "calve.frozen";

  private static final Path ARCHIVES = Path.of("src/test/resources/stored");

  // Static, as Iceberg and Beam make their own instances of the file systems that use it.
  private static volatile Path folder = Path.of(System.getProperty(MOUNT, ""));

  private Frozen() {}

  static void mount(Path scratch) {
    folder = scratch;
  }

  public static Path path(String location) {
    assertThat(location).startsWith(ROOT);
    return folder.resolve(location.substring(ROOT.length()));
  }

  static String location(Path file) {
    return ROOT + folder.relativize(file);
  }

  /** The local catalog in a folder under the one that is to be mounted. */
  static CatalogSpec catalog(Path scratch, String name) {
    CatalogSpec local = CatalogSpec.local(scratch.resolve(name));
    Map<String, String> properties = new HashMap<>(local.properties());
    properties.put("warehouse", ROOT + name);
    properties.put("io-impl", FrozenFileIO.class.getName());
    return new CatalogSpec(local.name(), properties, Map.of());
  }

  public static List<String> versions() throws IOException {
    try (Stream<Path> all = Files.list(ARCHIVES)) {
      return all.map(version -> version.getFileName().toString()).sorted().toList();
    }
  }

  public static List<String> sinceVersionTwo() throws IOException {
    return versions().stream().skip(1).toList();
  }

  /** The folder that a {@code Freeze} class is to write to. */
  static String versionToFreeze() {
    return requireNonNull(System.getProperty("calve.freeze"), "Give the folder in -Dcalve.freeze.");
  }

  /** Flink keeps small state in {@code _metadata}, labelled with a path that it never opens. */
  static void hidePath(Path checkpoint, Path path) throws IOException {
    Path metadata = checkpoint.resolve("_metadata");
    String text = path.toString();
    Files.writeString(
        metadata,
        Files.readString(metadata, ISO_8859_1).replace(text, "/" + "x".repeat(text.length() - 1)),
        ISO_8859_1);
  }

  /** Unpacks an archive into the folder. */
  static void thaw(String version, String name) throws IOException {
    try (TarArchiveInputStream in =
        new TarArchiveInputStream(
            new GZIPInputStream(Files.newInputStream(archive(version, name))))) {
      for (TarArchiveEntry entry = in.getNextEntry(); entry != null; entry = in.getNextEntry()) {
        Path file = folder.resolve(entry.getName());
        Files.createDirectories(file.getParent());
        Files.copy(in, file);
      }
    }
  }

  /** Packs the folder, and never replaces an archive. */
  static void freeze(String version, String name) throws IOException {
    List<Path> files;
    try (Stream<Path> all = Files.walk(folder)) {
      files = all.filter(Files::isRegularFile).sorted().toList();
    }
    for (Path file : files) {
      String content = Files.readString(file, ISO_8859_1);
      assertThat(List.of(folder.getParent().toString(), System.getProperty("user.dir")))
          .as("this machine's paths in %s", file)
          .noneMatch(content::contains);
    }
    Files.createDirectories(ARCHIVES.resolve(version));
    try (TarArchiveOutputStream out =
        new TarArchiveOutputStream(
            new GZIPOutputStream(Files.newOutputStream(archive(version, name), CREATE_NEW)))) {
      out.setLongFileMode(TarArchiveOutputStream.LONGFILE_GNU);
      for (Path file : files) {
        TarArchiveEntry entry = new TarArchiveEntry(folder.relativize(file).toString());
        entry.setSize(Files.size(file));
        entry.setModTime(0);
        out.putArchiveEntry(entry);
        Files.copy(file, out);
        out.closeArchiveEntry();
      }
    }
  }

  private static Path archive(String version, String name) {
    return ARCHIVES.resolve(version).resolve(name + ".tar.gz");
  }
}
