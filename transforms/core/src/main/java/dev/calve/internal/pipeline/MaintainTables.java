package dev.calve.internal.pipeline;

import dev.calve.internal.config.StoredJsonCoder;
import dev.calve.internal.maintain.FullPass;
import dev.calve.internal.maintain.Maintainer;
import dev.calve.internal.maintain.MaintenanceSettings;
import dev.calve.internal.maintain.MaintenanceTotals;
import dev.calve.internal.metrics.BeamMetrics;
import dev.calve.internal.table.CatalogSpec;
import dev.calve.internal.table.SharedCatalog;
import java.io.Serializable;
import java.time.Clock;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.metrics.MetricNameFilter;
import org.apache.beam.sdk.metrics.MetricResult;
import org.apache.beam.sdk.metrics.Metrics;
import org.apache.beam.sdk.metrics.MetricsFilter;
import org.apache.beam.sdk.transforms.Count;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Redistribute;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PDone;

/**
 * Does all the maintenance that some tables need, as a batch whose workers share their partitions.
 */
public final class MaintainTables extends PTransform<PBegin, PDone> {
  private static final long serialVersionUID = 1L;

  private final Work work;
  private final List<String> tables;

  /** One of {@code count} shards of a table's partitions. */
  record Shard(String table, int index, int count) {}

  private record Work(CatalogSpec catalog, MaintenanceSettings settings, List<String> debtors)
      implements Serializable {
    void run(Consumer<FullPass> step) {
      try (SharedCatalog open = new SharedCatalog(catalog);
          FullPass pass = FullPass.asked(open::get, settings, debtors, Clock.systemUTC())) {
        step.accept(pass);
        for (MaintenanceTotals.Count count : MaintenanceTotals.Count.values()) {
          Metrics.counter(BeamMetrics.NAMESPACE, count.metric()).inc(pass.totals().of(count));
        }
      }
    }
  }

  public MaintainTables(
      CatalogSpec catalog,
      MaintenanceSettings settings,
      List<String> tables,
      List<String> debtors) {
    this.work = new Work(catalog, settings, List.copyOf(debtors));
    this.tables = List.copyOf(tables);
  }

  /** One of the counts of a pipeline that has ended. */
  public static long total(PipelineResult result, MaintenanceTotals.Count count) {
    MetricsFilter filter =
        MetricsFilter.builder()
            .addNameFilter(MetricNameFilter.named(BeamMetrics.NAMESPACE, count.metric()))
            .build();
    long total = 0;
    for (MetricResult<Long> counter : result.metrics().queryMetrics(filter).getCounters()) {
      total += counter.getAttempted();
    }
    return total;
  }

  @Override
  public PDone expand(PBegin begin) {
    begin
        .apply("Tables", Create.of(tables))
        .apply("Plan", ParDo.of(new PlanFn(work)))
        .setCoder(new StoredJsonCoder<>(Shard.class))
        .apply("Spread", Redistribute.arbitrarily())
        .apply("Compact", ParDo.of(new CompactFn(work)))
        .apply("AwaitAll", Count.perElement())
        .apply("Tidy", ParDo.of(new TidyFn(work)));
    return PDone.in(begin.getPipeline());
  }

  private static final class PlanFn extends DoFn<String, Shard> {
    private static final long serialVersionUID = 1L;
    private final Work work;

    PlanFn(Work work) {
      this.work = work;
    }

    @ProcessElement
    public void process(@Element String table, OutputReceiver<Shard> out) {
      work.run(
          pass -> {
            pass.trim(table);
            int count = pass.usefulShards(table);
            IntStream.range(0, count).forEach(index -> out.output(new Shard(table, index, count)));
          });
    }
  }

  private static final class CompactFn extends DoFn<Shard, String> {
    private static final long serialVersionUID = 1L;
    private final Work work;

    CompactFn(Work work) {
      this.work = work;
    }

    @ProcessElement
    public void process(@Element Shard shard, OutputReceiver<String> out) {
      work.run(
          pass ->
              pass.compact(
                  shard.table(), hash -> Maintainer.shardOf(hash, shard.count()) == shard.index()));
      out.output(shard.table());
    }
  }

  private static final class TidyFn extends DoFn<KV<String, Long>, Void> {
    private static final long serialVersionUID = 1L;
    private final Work work;

    TidyFn(Work work) {
      this.work = work;
    }

    @ProcessElement
    public void process(@Element KV<String, Long> table) {
      work.run(
          pass -> {
            pass.changeTypes(table.getKey());
            pass.tidy(table.getKey());
          });
    }
  }
}
