package dev.calve.internal.source.files;

import static dev.calve.internal.fixtures.Compressed.compress;
import static dev.calve.internal.source.files.Loaded.ids;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.internal.fixtures.SmallHeap;
import dev.calve.internal.format.FormatSettings;
import dev.calve.internal.format.text.Compression;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.source.Cursor;
import dev.calve.internal.source.RawRecords;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class CompressedFilesTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "GZIP,a.jsonl.gz",
    "ZSTD,a.jsonl.zst",
    "GZIP,a.json",
    "ZSTD,a.csv.zst",
    "XZ,a.csv.xz",
    "BROTLI,a.csv.br",
    "NONE,a.csv",
    "NONE,a.json"
  })
  void readingResumesAtEveryChunk(Compression compression, String name) throws IOException {
    String padding = "x".repeat(1_000);
    Stream<String> objects =
        ids(0, 3_500).stream().map(id -> "{\"id\":" + id + ",\"p\":\"" + padding + "\"}");
    String text =
        name.contains("csv")
            ? ids(0, 3_500).stream()
                .map(id -> id + "," + padding)
                .collect(joining("\n", "id,p\n", ""))
            : name.contains("jsonl")
                ? objects.collect(joining("\n"))
                : objects.collect(joining(",", "[", "]"));
    Reading reading =
        new Reading(Files.write(folder.resolve(name), compress(compression, text)), false, 1 << 20);
    assertThat(reading.loadWithRestarts().column("id")).isEqualTo(ids(0, 3_500));
    assertThat(reading.chunks).hasSizeGreaterThan(3);
    assertThat(reading.next()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"GZIP", "ZSTD"})
  void grownFileIsReadFromWhereItEnded(Compression compression) throws IOException {
    Reading reading = new Reading(save(compress(compression, lines(0, 3))), false, 10);
    assertThat(reading.load().column("id")).isEqualTo(ids(0, 3));
    Files.write(
        folder.resolve("events"), compress(compression, lines(3, 5)), StandardOpenOption.APPEND);
    assertThat(reading.load().column("id")).isEqualTo(ids(3, 5));
    save(compress(compression, lines(0, 7)));
    assertThat(reading.load().column("id")).isEqualTo(ids(5, 7));
    save(compress(compression, lines(1, 9)));
    assertThat(reading.load().column("id")).isEqualTo(ids(1, 9));
  }

  @ParameterizedTest
  @EnumSource(names = {"GZIP", "ZSTD"})
  void cutFileMakesOneRejectAndGoesOnWhenItIsWhole(Compression compression) throws IOException {
    byte[] whole = compress(compression, lines(0, 40_000));
    for (int seed = 0; seed < 5; seed++) {
      Reading reading =
          new Reading(
              save(Arrays.copyOf(whole, new Random(seed).nextInt(whole.length))), false, 1 << 20);
      List<String> before = reading.next();
      assertThat(reading.next()).isEmpty();
      save(whole);
      reading.next();
      Loaded loaded = Loaded.of(reading.chunks, FormatSettings.DEFAULT);
      assertThat(loaded.column("id"))
          .as("after %d records", before.size())
          .isEqualTo(ids(0, 40_000));
      assertThat(loaded.messages()).singleElement().asString().contains("cut short");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"GZIP", "ZSTD"})
  void damageIsReportedAndSparesWhatCameBefore(Compression compression) throws IOException {
    byte[] first = compress(compression, lines(0, 50));
    for (int seed = 0; seed < 100; seed++) {
      Random random = new Random(seed);
      byte[] second = compress(compression, lines(50, 100));
      second[random.nextInt(second.length)] ^= (byte) random.nextInt(1, 256);
      Path file = Files.write(save(first), second, StandardOpenOption.APPEND);
      Loaded loaded = new Reading(file, false, 1 << 20).load();
      boolean isSound = loaded.rejects().isEmpty();
      assertThat(loaded.column("id").stream().limit(isSound ? 200 : 50).map(String::valueOf))
          .as("seed %d", seed)
          .isEqualTo(ids(0, isSound ? 100 : 50).stream().map(String::valueOf).toList());
    }
  }

  @ParameterizedTest
  @CsvSource({"GZIP,a.jsonl.gz", "ZSTD,a.jsonl.zst", "XZ,a.jsonl.xz", "BZIP2,a.jsonl.bz2"})
  void damagedFileGivesNoRowUntilASoundCopyTakesItsPlace(Compression compression, String name)
      throws IOException {
    // Random padding, so that the damage lies far from both ends of the stored bytes.
    Random random = new Random(1);
    byte[] sound =
        compress(
            compression,
            ids(0, 3_000).stream()
                .map(id -> "{\"id\":" + id + ",\"p\":" + random.nextLong() + "}\n")
                .collect(joining()));
    byte[] damaged = sound.clone();
    damaged[damaged.length / 2] ^= 1;
    Path file = Files.write(folder.resolve(name), damaged);
    Reading reading = new Reading(file, true, 1 << 20);
    Loaded first = reading.load();
    assertThat(first.rows()).isEmpty();
    assertThat(first.messages()).singleElement().asString().contains("is damaged");

    Files.write(file, sound);

    assertThat(reading.load().column("id")).isEqualTo(ids(0, 3_000));
  }

  @Test
  void rawLinesAreTakenAsTheyAre() throws IOException {
    Reading reading =
        new Reading(save(compress(Compression.GZIP, "[ {\r\n\"x")), false, 100, "format=RAW");
    assertThat(reading.load().column("value"))
        .map(bytes -> new String((byte[]) bytes, UTF_8))
        .containsExactly("[ {", "\"x");
  }

  @Test
  void hugeRecordsAndFilesFitASmallHeap() throws Exception {
    assertThat(SmallHeap.run(Huge.class, folder))
        .containsExactly(
            "jsonl 600000 [65536]", "json 600000 [65536]", "csv 600000 [65536]", "json 600000 []");
  }

  /** Reads files with a record of 600 MB and as much again of small ones, and counts both kinds. */
  static final class Huge {
    private static final int MEGABYTES = 600;

    public static void main(String[] arguments) throws IOException {
      String padding = "x".repeat(1_000);
      String object = "{\"p\":\"" + padding + "\"}";
      read("jsonl", "{\"p\":\"", "\"}\n", object + "\n", "");
      read("json", "[{\"p\":\"", "\"}", "," + object, "]");
      read("csv", "id,p\n1,\"", "\"\n", "2," + padding + "\n", "");
      read("json", "{\"p\":\"", "\",\"data\":[", object + ",", "]}", "recordPath=data");
    }

    private static void read(
        String extension, String before, String after, String small, String end, String... flags)
        throws IOException {
      Path file = Files.createTempFile("huge", "." + extension);
      try (OutputStream out = Files.newOutputStream(file)) {
        List<String> parts = List.of(before, "x".repeat(1 << 20), after, small.repeat(1_000), end);
        for (int i = 0; i < parts.size(); i++) {
          byte[] frame = compress(Compression.ZSTD, parts.get(i));
          for (int left = i % 2 == 0 ? 1 : MEGABYTES; left > 0; left--) {
            out.write(frame);
          }
        }
      }
      long records = 0;
      List<Integer> kept = new ArrayList<>();
      try (Cursor cursor = new Reading(file, false, FileConnector.SPLIT_BYTES, flags).open()) {
        cursor.seek(cursor.list(Map.of()).get(0).name(), Position.START);
        while (!cursor.isAtEnd()) {
          for (Cursor.Polled polled : cursor.poll()) {
            RawRecords chunk = polled.records();
            records += chunk.size() - chunk.faults().size();
            chunk.faults().keySet().forEach(index -> kept.add(chunk.values().length(index)));
          }
        }
      } finally {
        Files.delete(file);
      }
      System.out.println(extension + " " + records + " " + kept);
    }
  }

  private static String lines(long from, long to) {
    return ids(from, to).stream().map(id -> "{\"id\":" + id + "}\n").collect(joining());
  }

  private Path save(byte[] bytes) throws IOException {
    return Files.write(folder.resolve("events"), bytes);
  }
}
