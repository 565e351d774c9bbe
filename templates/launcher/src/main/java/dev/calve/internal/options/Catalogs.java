package dev.calve.internal.options;

import dev.calve.internal.catalog.CatalogSpec;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Secrets;
import dev.calve.internal.files.FileListing;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.beam.sdk.io.iceberg.IcebergCatalogConfig;
import org.jspecify.annotations.Nullable;

/** Makes a catalog's settings from the flags. */
public final class Catalogs {
  private static final Map<String, String> TYPES =
      Map.of("http", "rest", "https", "rest", "jdbc", "jdbc", "thrift", "hive");

  private Catalogs() {}

  public static IcebergCatalogConfig from(TableOptions options) {
    Map<String, String> given = Flags.map("catalogProperties", options.getCatalogProperties());
    boolean typed = given.containsKey("type") || given.containsKey("catalog-impl");
    String uri = options.getCatalogUri();
    String warehouse = options.getWarehouse();
    Map<String, String> properties = new HashMap<>();
    if (uri == null && !typed) {
      properties.putAll(local(warehouse));
    } else if (warehouse != null) {
      properties.put("warehouse", warehouse);
    }
    if (uri != null) {
      properties.put("uri", uri);
      if (!typed) {
        properties.put("type", typeOf(uri));
      }
    }
    properties.putAll(given);
    // Workers expand them again, but one that cannot be expanded should stop the job here.
    Secrets.expand(properties);
    return IcebergCatalogConfig.builder()
        .setCatalogName(options.getCatalogName())
        .setCatalogProperties(properties)
        .build();
  }

  /** The catalog as the flags show it, with their branch. */
  public static CatalogSpec spec(TableOptions options) {
    return CatalogSpec.of(from(options)).onBranch(options.getBranch());
  }

  private static Map<String, String> local(@Nullable String warehouse) {
    if (warehouse == null || warehouse.isBlank()) {
      throw new BadOptionException(
          "Cannot start without a catalog: give --warehouse=DIR for a local one, or --catalogUri.");
    }
    if (!FileListing.isLocal(warehouse)) {
      throw new BadOptionException(
          "Cannot use --warehouse="
              + warehouse
              + " alone: its catalog is a SQLite file, which must be local. Add --catalogUri.");
    }
    return CatalogSpec.local(Path.of(FileListing.absolute(warehouse))).properties();
  }

  private static String typeOf(String uri) {
    String type =
        TYPES.get(Secrets.expand(uri).replaceFirst("(?s):.*", "").toLowerCase(Locale.ROOT));
    if (type == null) {
      throw new BadOptionException(
          "Cannot tell the catalog's type from --catalogUri: expected http://, https:// or jdbc:,"
              + " or else \"type\" in --catalogProperties.");
    }
    return type;
  }
}
