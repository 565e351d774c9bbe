package dev.calve.internal.maintain;

import dev.calve.internal.table.Stores;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.iceberg.Table;

/**
 * What a manifest list, a manifest or a staged list names. Unlike Iceberg's readers it needs
 * nothing but the location, and it also gives the entries of removed files.
 *
 * @param isWhole false if it is still being written, or a crash has cut it short
 */
record ManifestEntries(List<String> locations, boolean isWhole) {

  /** One that is gone names nothing. An outage is thrown, and never passes for that. */
  static ManifestEntries in(Table table, String location) {
    List<String> locations = new ArrayList<>();
    byte[] bytes = Stores.readBytes(table, location).orElse(new byte[0]);
    if (bytes.length == 0) {
      return new ManifestEntries(locations, true);
    }
    try (DataFileStream<GenericRecord> entries =
        new DataFileStream<>(new ByteArrayInputStream(bytes), new GenericDatumReader<>())) {
      for (GenericRecord entry : entries) {
        Object path =
            entry.hasField("data_file")
                ? ((GenericRecord) entry.get("data_file")).get("file_path")
                : entry.get("manifest_path");
        locations.add(path.toString());
      }
      return new ManifestEntries(locations, true);
    } catch (IOException | AvroRuntimeException unfinished) {
      return new ManifestEntries(locations, false);
    }
  }
}
