package dev.calve.internal.source.files;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Causes;
import dev.calve.internal.table.Stores;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.beam.sdk.io.FileSystems;
import org.apache.beam.sdk.io.fs.EmptyMatchTreatment;
import org.apache.beam.sdk.io.fs.MatchResult;

/** Finds the input's files. */
public final class FileListing {
  private static final Pattern REMOTE = Pattern.compile("(?!file:)[a-zA-Z][\\w+.-]*://.*");
  private static final Pattern GLOB_PART = Pattern.compile("[^/]*[*?\\[{].*");
  private static final Pattern HIDDEN = Pattern.compile("(^|/)(\\.|_(?![^/]*=[^/]*/))");

  private FileListing() {}

  public static boolean isLocal(String location) {
    return !REMOTE.matcher(location).matches();
  }

  /** The input as workers will see it, which is also how the ledger names its files. */
  public static String absolute(String input) {
    if (!isLocal(input)) {
      return input;
    }
    try {
      return Path.of(input.replaceFirst("^file:(//)?", "")).toAbsolutePath().normalize().toString();
    } catch (InvalidPathException e) {
      throw new BadOptionException("Cannot use --input=" + input + ": " + e.getReason() + ".", e);
    }
  }

  /**
   * Refuses an input with a file of another format, or with no files now and, under {@code
   * --watch}, no folder to get any.
   */
  public static void check(String input, boolean watch) {
    String failure = "Cannot read --input=" + input + ": ";
    Optional<String> obstacle = Schemes.obstacle(input);
    if (obstacle.isPresent()) {
      throw new BadOptionException(failure + obstacle.get());
    }
    try {
      List<FoundFile> files = list(input);
      for (FoundFile file : files) {
        if (FileKind.isOtherFormat(file.path())) {
          throw new BadOptionException(
              "Cannot read %s: %s Or leave it out with a glob, such as '*.csv'."
                  .formatted(file.path(), FileKind.OTHER));
        }
      }
      if (!files.isEmpty()) {
        return;
      }
    } catch (IOException | IllegalArgumentException e) {
      throw e instanceof BadOptionException bad
          ? bad
          : new BadOptionException(failure + Causes.describe(e), e);
    }
    if (!watch) {
      throw new BadOptionException(failure + "no file matches. To wait for files, add --watch.");
    }
    if (isLocal(input)
        && !Files.exists(Path.of(input))
        && !Files.exists(Path.of(fixedPart(input)))) {
      throw new BadOptionException(failure + "there is no such file or folder.");
    }
  }

  /** The input's files, in order of name. */
  static List<FoundFile> list(String input) throws IOException {
    return find(input, false).stream()
        .filter(file -> file.place() == FoundFile.Place.INPUT)
        .toList();
  }

  /** Like {@link #list}, plus the local files outside the input that may be its rotated logs. */
  static List<FoundFile> find(String input, boolean watch) throws IOException {
    List<FoundFile> files = isLocal(input) ? LocalListing.list(input, watch) : listStore(input);
    files.sort(Comparator.comparing(FoundFile::path));
    return files;
  }

  /** Whether a path lies where the input's files do. */
  static boolean isUnder(String input, String path) {
    String base = fixedPart(input);
    return path.startsWith(base.equals(input) ? Stores.asFolder(input) : base)
        || path.equals(input)
        || RotationNames.origins(path).contains(input);
  }

  /** Whether a file that is not empty exists at this path, inside the input or not. */
  static boolean hasContent(String path) throws IOException {
    return isLocal(path)
        ? new File(path).length() > 0
        : FileSystems.match(literal(path), EmptyMatchTreatment.ALLOW).metadata().stream()
            .anyMatch(file -> file.sizeBytes() > 0);
  }

  /**
   * Under a folder or glob, names that start with a dot or an underscore are skipped, except a
   * folder such as {@code _day=1}.
   */
  static boolean isHidden(String relativePath) {
    return HIDDEN.matcher(relativePath).find();
  }

  private static List<FoundFile> listStore(String input) throws IOException {
    boolean folder = input.endsWith("/");
    String base = folder ? Stores.asFolder(input) : fixedPart(input);
    List<MatchResult.Metadata> found =
        FileSystems.match(folder ? literal(base) + "**" : input, EmptyMatchTreatment.ALLOW)
            .metadata();
    if (found.isEmpty() && !folder && !GLOB_PART.matcher(input).find()) {
      // An object store has no folders, so try the name as a prefix.
      return listStore(input + "/");
    }
    List<FoundFile> files = new ArrayList<>();
    for (MatchResult.Metadata file : found) {
      String name = file.resourceId().toString();
      boolean hidden =
          !name.equals(input) && name.startsWith(base) && isHidden(name.substring(base.length()));
      if (!hidden && !file.resourceId().isDirectory()) {
        files.add(FoundFile.remote(file));
      }
    }
    return files;
  }

  private static String literal(String path) {
    return path.replaceAll("[*?\\[{]", "[$0]");
  }

  /** What comes before the first name with a wildcard. */
  static String fixedPart(String input) {
    return GLOB_PART.matcher(input).replaceFirst("");
  }
}
