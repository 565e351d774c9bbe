package dev.calve.internal.files;

import dev.calve.internal.content.DamageException;
import dev.calve.internal.content.Magic;
import dev.calve.option.Format;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Tells a file's format. */
final class FileFormats {
  static final String OTHER =
      "only JSON, CSV, TSV, Avro and Parquet are read, and text may be compressed only with gzip or"
          + " zstd. Unpack it, or save it as one of those.";

  private static final Pattern EXTENSION =
      Pattern.compile("\\.(\\w+)(\\.gz|\\.gzip|\\.zst|\\.zstd)$|\\.(\\w+)$");
  private static final Map<String, Format> BY_EXTENSION =
      Map.of(
          "json", Format.JSON,
          "jsonl", Format.JSON,
          "ndjson", Format.JSON,
          "csv", Format.CSV,
          "tsv", Format.TSV,
          "tab", Format.TSV,
          "avro", Format.AVRO,
          "parquet", Format.PARQUET);

  private FileFormats() {}

  /** {@code head} is the start of the file, decompressed. */
  static Format of(String path, byte[] head, @Nullable Format given) throws DamageException {
    if (FileListing.isOtherFormat(path) || (given != Format.RAW && isArchive(head))) {
      throw DamageException.malformed(OTHER);
    }
    Format named = given != null ? given : byExtension(path);
    Format shown =
        Magic.starts(head, 'O', 'b', 'j', 1)
            ? Format.AVRO
            : Magic.starts(head, 'P', 'A', 'R', '1') ? Format.PARQUET : null;
    // A CSV file's first column may be called PAR1, but no control character comes next.
    boolean isBinary =
        shown == Format.AVRO || (shown != null && head.length > 4 && head[4] == 0x15);
    if (isBinary && named != null && named != shown && named != Format.RAW) {
      String name = String.valueOf(shown).toLowerCase(Locale.ROOT);
      throw DamageException.malformed(
          "its content is "
              + name
              + ", which its name or --format denies. Set --format="
              + name
              + ".");
    }
    return named != null ? named : shown != null ? shown : Format.JSON;
  }

  private static @Nullable Format byExtension(String path) {
    Matcher name = EXTENSION.matcher(path.toLowerCase(Locale.ROOT));
    return name.find() ? BY_EXTENSION.get(name.group(name.group(1) != null ? 1 : 3)) : null;
  }

  /** Zip, which is also xlsx, and then xls, PDF, xz, lz4 and bzip2. */
  private static boolean isArchive(byte[] head) {
    return Magic.starts(head, 'P', 'K', 3, 4)
        || Magic.starts(head, 0xD0, 0xCF, 0x11, 0xE0)
        || Magic.starts(head, '%', 'P', 'D', 'F', '-')
        || Magic.starts(head, 0xFD, '7', 'z', 'X', 'Z')
        || Magic.starts(head, 0x04, 0x22, 0x4D, 0x18)
        || (head.length > 3 && Magic.starts(head, 'B', 'Z', 'h', head[3], '1', 'A', 'Y', '&'));
  }
}
