package dev.calve.cdc;

import dev.calve.Events;
import dev.calve.internal.config.ForFlags;
import dev.calve.internal.config.Problems;
import dev.calve.internal.config.TransformConfig;
import dev.calve.internal.pipeline.runner.RunnerProfile;
import dev.calve.internal.pipeline.runner.WorkerSettings;
import dev.calve.internal.source.cdc.CdcConnector;
import dev.calve.internal.source.cdc.SourceConfig;
import dev.calve.internal.source.cdc.SourceProperties;
import dev.calve.internal.source.cdc.TableFilter;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PBegin;
import org.jspecify.annotations.Nullable;

/**
 * Reads tables of PostgreSQL or MySQL: a copy of each, and then the database's log, from where the
 * tables that they are written to have it. New tables are found while it runs.
 *
 * <pre>{@code
 * pipeline
 *     .apply(ReadDatabase.from("postgresql://calve:${env:PASSWORD}@db/shop"))
 *     .apply(WriteEvents.to("shop.{table}").withCatalog(catalog));
 * }</pre>
 */
public final class ReadDatabase extends PTransform<PBegin, Events> {
  private static final long serialVersionUID = 1L;

  private final transient Config config;

  private static final class Config extends TransformConfig {
    String url = "";
    TableFilter tables = TableFilter.parse("*");
    @Nullable String slot;
    @Nullable String publication;
    SourceProperties properties = SourceProperties.NONE;
    boolean stopAtEnd;

    Events read(PBegin begin) {
      PipelineOptions options = begin.getPipeline().getOptions();
      Problems problems = new Problems();
      RunnerProfile.of(options).keepReaderInPlace(options, problems);
      problems.throwIfAny();
      WorkerSettings.check(options, "debeziumProperties", properties.all());
      WorkerSettings.check(options, "sourceUrl", url);
      CdcConnector connector =
          CdcConnector.of(new SourceConfig(url, tables, slot, publication, properties));
      return Events.read(begin, stopAtEnd ? connector.untilNow() : connector);
    }
  }

  private ReadDatabase(Config config) {
    this.config = config;
  }

  /**
   * Reads {@code postgresql://USER:PASSWORD@HOST:PORT/DATABASE}, or the same with {@code mysql}.
   * Workers expand {@code ${env:X}} and {@code ${file:P}}.
   */
  @ForFlags("sourceUrl")
  public static ReadDatabase from(String url) {
    return new ReadDatabase(new Config()).with(c -> c.url = url);
  }

  /**
   * The tables, such as {@code orders,audit.*,!audit.scratch}. By default all of PostgreSQL's
   * schema {@code public}, or of the URL's MySQL database.
   */
  @ForFlags("sourceTables")
  public ReadDatabase withTables(String patterns) {
    return with(c -> c.tables = TableFilter.parse(patterns));
  }

  /** PostgreSQL's replication slot. By default {@code calve}. */
  public ReadDatabase withSlotName(String name) {
    return with(c -> c.slot = SourceConfig.checkName("slotName", name));
  }

  /** PostgreSQL's publication. By default it has the slot's name. */
  public ReadDatabase withPublicationName(String name) {
    return with(c -> c.publication = SourceConfig.checkName("publicationName", name));
  }

  /**
   * Columns to leave out or to hash, and the driver's settings, by the names that Debezium has for
   * them. Workers expand {@code ${env:X}} and {@code ${file:P}}.
   */
  @ForFlags("debeziumProperties")
  public ReadDatabase withProperties(Map<String, String> properties) {
    return with(c -> c.properties = new SourceProperties(properties));
  }

  /** Whether to end with the changes that exist when the pipeline is built. */
  public ReadDatabase withStopAtEnd(boolean stop) {
    return with(c -> c.stopAtEnd = stop);
  }

  @Override
  public Events expand(PBegin begin) {
    return Events.readBy(this, () -> config.read(begin));
  }

  private ReadDatabase with(Consumer<Config> change) {
    return new ReadDatabase(TransformConfig.changed(config, change, getClass()));
  }
}
