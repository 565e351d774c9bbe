package dev.calve.internal.source.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.calve.internal.config.Limits;
import dev.calve.internal.format.FileHeader;
import dev.calve.internal.format.FormatSettings;
import dev.calve.internal.format.RecordPath;
import dev.calve.internal.format.csv.CsvLayout;
import dev.calve.internal.format.json.JsonFramer;
import dev.calve.internal.format.json.JsonLines;
import dev.calve.internal.format.json.PathFramer;
import dev.calve.internal.format.json.PathState;
import dev.calve.internal.format.json.Wrapper;
import dev.calve.internal.format.text.Content;
import dev.calve.internal.format.text.DamageException;
import dev.calve.internal.format.text.Framer;
import dev.calve.internal.format.text.LineFramer;
import dev.calve.internal.format.text.ReadBuffer;
import dev.calve.internal.schema.convert.BadRecord;
import dev.calve.option.Format;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Infers a text file's layout from its first bytes, so that all its splits agree. */
final class TextFiles {
  private static final int JSON_SAMPLE_BYTES = 64 << 10;
  private static final int CSV_SAMPLE_BYTES = 1 << 20;

  /** How JSON begins in UTF-16 with no byte order mark, whose bytes can all be valid UTF-8. */
  private static final Pattern WIDE_JSON = Pattern.compile("[{\\[]\0|\0[{\\[]");

  /**
   * How a file's records are found.
   *
   * @param charset the content's
   * @param head the content's first bytes, at least as many as a fingerprint covers
   * @param start where the first record may start
   * @param warning what to tell the user about the inferred layout, when reading starts at the top
   * @param path where the framer looks for JSON's records
   * @param ifTooLarge what to say if the file proves to be one object that is too large; null if it
   *     does not look like one
   */
  record Layout(
      FileHeader header,
      Framer framer,
      Charset charset,
      byte[] head,
      long start,
      @Nullable String warning,
      RecordPath path,
      @Nullable String ifTooLarge) {
    Layout(
        FileHeader header,
        Framer framer,
        Charset charset,
        byte[] head,
        long start,
        @Nullable String warning) {
      this(header, framer, charset, head, start, warning, RecordPath.TOP, null);
    }

    /** Whether the line at hand is a JSON object that is closed, and so needs no line break. */
    boolean isWholeObject(ReadBuffer buffer) {
      if (header.format() != Format.JSON
          || !(framer instanceof LineFramer)
          || framer.start() == buffer.end()
          || buffer.data()[buffer.index(buffer.end() - 1)] != '}') {
        return false;
      }
      JsonFramer object = new JsonFramer();
      object.resume(framer.start(), 0);
      return object.advance(buffer, buffer.end())
          && object.problem() == null
          && object.end() == buffer.end();
    }
  }

  private TextFiles() {}

  static SplitReader open(
      ChunkBuilder chunks, FileKind kind, FormatSettings settings, boolean watch)
      throws IOException {
    Content content = kind.content();
    boolean isFirst = chunks.split().start() == 0;
    boolean maySplit = chunks.split().identified().isSplit(content.isPlain()) && !kind.isCsv();
    if (!isFirst && !maySplit) {
      return new SplitReader.Empty(StopReason.END_OF_SPLIT);
    }
    int sampleBytes = kind.isCsv() ? CSV_SAMPLE_BYTES : JSON_SAMPLE_BYTES;
    Content.Sample sample = content.sample(sampleBytes);
    KnownFile known = chunks.split().identified().known();
    boolean isBegun = known != null && known.hasRecords();
    // Splits that have positions must stay, so the decoder applies the path to each of their lines.
    boolean keepsSplits = isBegun && maySplit && JsonLines.areIn(sample.bytes());
    RecordPath wanted = keepsSplits ? RecordPath.TOP : settings.pathOrTop();
    long state = chunks.bookmark().state();
    RecordPath path = PathState.fits(state, wanted) ? wanted : PathState.standIn(state);
    Layout layout =
        kind.format() == Format.JSON
            ? jsonLayout(kind, sample.bytes(), path)
            : layout(kind, sample, settings, watch);
    if (EndMarker.isUnread(chunks.bookmark().endMarker(), content.file(), path)) {
      return new SplitReader.Empty(StopReason.MID_SPLIT);
    }
    // Damaged compression explains invalid bytes better than the encoding, and is reported later.
    boolean endsInDamage = !sample.isWhole() && sample.bytes().length < sampleBytes;
    if (endsInDamage || isBegun) {
      // A bad record must not stop a log that is being read, but a bad header would misname
      // columns.
      boolean hasUnread = !content.isPlain() || chunks.bookmark().offset() < content.file().size();
      requireValid(kind, sample.bytes(), hasUnread ? (int) layout.start() : 0, false);
    } else {
      requireValid(kind, sample.bytes(), sample.bytes().length, sample.isWhole() && !watch);
    }
    // One huge object must get no position in a later split, or no path could read it afterwards.
    boolean isSplit =
        maySplit
            && layout.framer() instanceof LineFramer
            && (isBegun || layout.ifTooLarge() == null);
    if (!isFirst && !isSplit) {
      return new SplitReader.Empty(StopReason.END_OF_SPLIT);
    }
    chunks.noteSplit(isSplit);
    long end = isSplit ? chunks.split().end() : Long.MAX_VALUE;
    return new TextReader(chunks, content, layout, end, watch);
  }

  /**
   * Refuses a file whose first bytes are not valid in its encoding.
   *
   * @param isWhole false if the bytes may end in the middle of a character
   */
  private static void requireValid(FileKind kind, byte[] bytes, int length, boolean isWhole)
      throws DamageException {
    ByteBuffer text = ByteBuffer.wrap(bytes, 0, length);
    if (kind.format() == Format.RAW) {
      return;
    }
    if (WIDE_JSON.matcher(new String(bytes, 0, Math.min(2, length), ISO_8859_1)).matches()) {
      throw DamageException.malformed(
          "its first character has a zero byte, as in UTF-16. If that is its encoding, give"
              + " --encoding=UTF-16LE or --encoding=UTF-16BE.");
    }
    if (kind.charset().newDecoder().decode(text, CharBuffer.allocate(length), isWhole).isError()) {
      throw DamageException.malformed(
          ("its line %d is not valid %s. If the file is in another encoding, name that, as in"
                  + " --encoding=windows-1252.")
              .formatted(
                  1 + IntStream.range(0, text.position()).filter(at -> bytes[at] == '\n').count(),
                  requireNonNullElse(kind.content().transcodedFrom(), kind.charset())));
    }
  }

  static Layout layout(FileKind kind, Content.Sample sample, FormatSettings settings, boolean watch)
      throws DamageException {
    byte[] bytes = sample.bytes();
    if (kind.format() == Format.JSON) {
      return jsonLayout(kind, bytes, settings.pathOrTop());
    }
    if (!kind.isCsv()) {
      Framer framer =
          kind.format() == Format.RAW || JsonLines.areIn(bytes)
              ? new LineFramer()
              : new JsonFramer();
      return new Layout(new FileHeader(kind.format(), ""), framer, kind.charset(), bytes, 0, null);
    }
    CsvLayout csv =
        CsvLayout.of(
            bytes, sample.isWhole() && !watch, kind.charset(), kind.format(), settings.text());
    if (csv == null && bytes.length == CSV_SAMPLE_BYTES) {
      throw DamageException.tooLarge(
          "its first megabyte holds no header. If it has none, name its columns with"
              + " --csvColumns.");
    }
    if (csv == null) {
      // Nothing is a record yet, but damage to the compressed data must still be reported.
      FileHeader raw = new FileHeader(Format.RAW, "");
      return new Layout(raw, new LineFramer(), kind.charset(), bytes, bytes.length, null);
    }
    return new Layout(
        csv.header(), csv.framer(), kind.charset(), bytes, csv.start(), csv.warning());
  }

  private static Layout jsonLayout(FileKind kind, byte[] head, RecordPath path) {
    Framer framer =
        !path.isTop()
            ? new PathFramer(path, kind.charset())
            : JsonLines.areIn(head) ? new LineFramer() : new JsonFramer();
    return new Layout(
        new FileHeader(Format.JSON, ""),
        framer,
        kind.charset(),
        head,
        0,
        null,
        path,
        ifTooLarge(head, path));
  }

  private static @Nullable String ifTooLarge(byte[] head, RecordPath path) {
    RecordPath wrapped = head.length < JSON_SAMPLE_BYTES ? null : Wrapper.pathInStart(head);
    String start =
        "Cannot read the file: it is one object of more than "
            + (Limits.RECORD_BYTES >> 20)
            + " MB";
    if (!path.isTop()) {
      return start
          + ", with no array at "
          + BadRecord.quote(path.toString())
          + ". Run again with the right --recordPath.";
    }
    return wrapped == null
        ? null
        : start
            + ", around an array of records. To load those, run again with --recordPath="
            + wrapped
            + ".";
  }
}
