package dev.calve.internal.table;

import java.io.Serializable;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.io.LocationProvider;

/**
 * The ending of the name of each file that Calve writes for one table. It proves whose an orphan
 * is, since other tables may keep files in the same folder. A second registration of a table has
 * the same UUID, so the mark also depends on the catalog and the table's name.
 */
public record OwnerMark(String text) implements Serializable {
  private static final int DIGITS = 12;
  private static final Pattern MARKED =
      Pattern.compile(
          "\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}(-\\w+)?-\\p{XDigit}{12}\\.\\w+$");

  static OwnerMark of(String catalog, String table, String uuid) {
    return new OwnerMark(
        "-" + DigestUtils.sha256Hex(catalog + "\n" + table + "\n" + uuid).substring(0, DIGITS));
  }

  public boolean isOn(String location) {
    return location.startsWith(text, location.lastIndexOf('.') - text.length());
  }

  /** Whether Calve wrote a file for a table of another name or catalog. */
  public boolean isAnothers(String location) {
    return MARKED.matcher(location).find() && !isOn(location);
  }

  /**
   * Puts the mark before the extension. A name with no extension is shared by all writers, and
   * stays.
   */
  String addTo(String name) {
    int dot = name.lastIndexOf('.');
    return dot < 0 ? name : name.substring(0, dot) + text + name.substring(dot);
  }

  LocationProvider addTo(LocationProvider locations) {
    return new Marking(this, locations);
  }

  private record Marking(OwnerMark mark, LocationProvider locations) implements LocationProvider {
    @Override
    public String newDataLocation(String name) {
      return locations.newDataLocation(mark.addTo(name));
    }

    @Override
    public String newDataLocation(PartitionSpec spec, StructLike partition, String name) {
      return locations.newDataLocation(spec, partition, mark.addTo(name));
    }
  }
}
