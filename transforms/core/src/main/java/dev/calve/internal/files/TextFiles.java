package dev.calve.internal.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.calve.internal.content.Content;
import dev.calve.internal.content.DamageException;
import dev.calve.internal.content.Encodings;
import dev.calve.internal.content.Recoder;
import dev.calve.internal.csv.CsvLayout;
import dev.calve.internal.format.FileHeader;
import dev.calve.internal.format.TextSettings;
import dev.calve.internal.framing.Framer;
import dev.calve.internal.framing.JsonFramer;
import dev.calve.internal.framing.JsonLines;
import dev.calve.internal.framing.LineFramer;
import dev.calve.option.Format;
import java.io.IOException;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** Works out from its first bytes how a text file is laid out. Every split comes to the same. */
final class TextFiles {
  private static final int JSON_SAMPLE_BYTES = 64 << 10;
  private static final int CSV_SAMPLE_BYTES = 1 << 20;

  /**
   * How a file's records are found.
   *
   * @param head the content's first bytes, at least as many as a fingerprint covers
   * @param start where the first record may start
   * @param warning what to tell of a guess, when reading starts at the top
   */
  record Layout(
      FileHeader header,
      Framer framer,
      Recoder recoder,
      byte[] head,
      long start,
      @Nullable String warning) {}

  private TextFiles() {}

  static SplitReader open(
      Chunks chunks, Content stored, byte[] head, Format format, FileConnector connector)
      throws IOException {
    TextSettings settings = connector.format().text();
    Charset charset = format == Format.RAW ? UTF_8 : Encodings.of(head, settings.encoding());
    if (charset == null && Encodings.seemsUtf16(head)) {
      throw DamageException.malformed(
          "it seems to be UTF-16 with no byte order mark. If it is, set --encoding=UTF-16"
              + (head[0] == 0 ? "BE." : "LE."));
    }
    Content content = stored;
    if (charset != null && !Encodings.isFramedAsStored(charset)) {
      content = stored.transcoded(charset);
      charset = UTF_8;
    }
    boolean isCsv = format == Format.CSV || format == Format.TSV;
    boolean isFirst = chunks.split().start() == 0;
    if ((!isFirst && (isCsv || !content.isPlain()))
        || (isCsv && isAllRead(content, chunks.bookmark()))) {
      return SplitReader.NONE;
    }
    Layout layout =
        isCsv ? csv(content, format, charset, connector) : other(content, format, charset);
    boolean splittable = content.isPlain() && layout.framer() instanceof LineFramer;
    if (!isFirst && !splittable) {
      return SplitReader.NONE;
    }
    long end = splittable ? chunks.split().end() : Long.MAX_VALUE;
    return new TextReader(chunks, content, layout, end, connector.watch());
  }

  private static boolean isAllRead(Content content, Bookmark at) throws IOException {
    return content.isPlain()
        && at.offset() == content.file().size()
        && content.file().fingerprint(at.offset()).equals(at.fingerprint());
  }

  private static Layout other(Content content, Format format, @Nullable Charset charset)
      throws IOException {
    byte[] sample = content.sample(JSON_SAMPLE_BYTES).bytes();
    Framer framer =
        format == Format.RAW || JsonLines.areIn(sample) ? new LineFramer() : new JsonFramer();
    return new Layout(new FileHeader(format, ""), framer, Recoder.from(charset), sample, 0, null);
  }

  private static Layout csv(
      Content content, Format format, @Nullable Charset charset, FileConnector connector)
      throws IOException {
    Content.Sample sample = content.sample(CSV_SAMPLE_BYTES);
    Recoder recoder = charset == null ? Recoder.guess(sample) : Recoder.from(charset);
    CsvLayout csv =
        CsvLayout.of(
            sample.bytes(),
            sample.isWhole() && !connector.watch(),
            recoder,
            format,
            connector.format().text());
    if (csv == null && sample.bytes().length == CSV_SAMPLE_BYTES) {
      throw DamageException.tooLarge(
          "its first megabyte holds no header. If it has none, name its columns with"
              + " --csvColumns.");
    }
    if (csv == null) {
      // Nothing is a record yet, but damage to the compressed data must still be reported.
      return new Layout(
          new FileHeader(Format.RAW, ""),
          new LineFramer(),
          recoder,
          sample.bytes(),
          sample.bytes().length,
          null);
    }
    return new Layout(
        csv.header(), csv.framer(), recoder, sample.bytes(), csv.start(), csv.warning());
  }
}
