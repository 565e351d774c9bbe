package dev.calve;

import dev.calve.internal.config.ForFlags;
import dev.calve.internal.config.LibraryErrors;
import dev.calve.internal.config.TransformConfig;
import dev.calve.internal.pipeline.Stages;
import dev.calve.internal.source.Start;
import dev.calve.internal.source.iceberg.TableConnector;
import dev.calve.internal.table.CatalogSpec;
import dev.calve.internal.table.Destination;
import java.time.Duration;
import java.util.function.Consumer;
import org.apache.beam.sdk.io.iceberg.IcebergCatalogConfig;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PBegin;

/**
 * Reads an Iceberg table's rows, and then what each new snapshot adds and deletes, from where the
 * table that they are written to has them.
 *
 * <pre>{@code
 * pipeline
 *     .apply(ReadIceberg.from(catalog, "db.raw"))
 *     .apply(WriteEvents.to("db.clean").withCatalog(catalog));
 * }</pre>
 */
public final class ReadIceberg extends PTransform<PBegin, Events> {
  private static final long serialVersionUID = 1L;

  private final transient Config config;

  private static final class Config extends TransformConfig {
    final CatalogSpec catalog;
    final String table;
    Start start = StartFrom.earliest().start();
    Duration pollInterval = Duration.ofSeconds(5);
    boolean stopAtEnd;
    boolean ignoreDeletes;

    Config(IcebergCatalogConfig catalog, String table) {
      this.catalog = CatalogSpec.of(catalog);
      this.table = Destination.checkName(table);
    }

    Events read(PBegin begin) {
      Stages.checkSettings(catalog, "sourceCatalog", begin.getPipeline().getOptions());
      TableConnector connector =
          TableConnector.of(catalog, table, start, pollInterval).ignoringDeletes(ignoreDeletes);
      return Events.read(begin, stopAtEnd ? connector.untilNow() : connector);
    }
  }

  private ReadIceberg(Config config) {
    this.config = config;
  }

  @ForFlags({
    "sourceTable",
    "sourceWarehouse",
    "sourceCatalogUri",
    "sourceCatalogName",
    "sourceCatalogProperties"
  })
  public static ReadIceberg from(IcebergCatalogConfig catalog, String table) {
    return LibraryErrors.namingMethods(
        () -> new ReadIceberg(new Config(catalog, table)), ReadIceberg.class);
  }

  public ReadIceberg withStartFrom(StartFrom from) {
    return with(c -> c.start = from.start().check("a table", false, true));
  }

  /** How often to look for new snapshots. By default every 5 seconds. */
  public ReadIceberg withPollInterval(Duration interval) {
    return with(c -> c.pollInterval = Require.aboveZero("pollInterval", interval));
  }

  /**
   * Whether the target keeps the rows that another engine deletes from the source. Its updates and
   * Calve's own deletes still apply. By default deletes are followed.
   */
  public ReadIceberg withIgnoreDeletes(boolean ignore) {
    return with(c -> c.ignoreDeletes = ignore);
  }

  /** Whether to end with the snapshot that is current when the pipeline is built. */
  public ReadIceberg withStopAtEnd(boolean stop) {
    return with(c -> c.stopAtEnd = stop);
  }

  @Override
  public Events expand(PBegin begin) {
    return Events.readBy(this, () -> config.read(begin));
  }

  private ReadIceberg with(Consumer<Config> change) {
    return new ReadIceberg(TransformConfig.changed(config, change, getClass()));
  }
}
