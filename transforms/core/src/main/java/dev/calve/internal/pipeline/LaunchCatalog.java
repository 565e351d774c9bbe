package dev.calve.internal.pipeline;

import dev.calve.internal.commit.CommitSettings;
import dev.calve.internal.commit.Committer;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.GaveUpException;
import dev.calve.internal.config.Retry;
import dev.calve.internal.table.Destination;
import dev.calve.internal.table.PinnedTable;
import dev.calve.internal.table.SharedCatalog;
import dev.calve.internal.table.TableHandle;
import java.time.Clock;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.Catalog;

/** The catalog as a launch uses it: with little patience, as a user is watching. */
final class LaunchCatalog implements Supplier<Catalog>, AutoCloseable {
  private final Destination destination;
  private final SharedCatalog catalog;

  LaunchCatalog(Destination destination) {
    this.destination = destination;
    this.catalog = new SharedCatalog(destination.catalog());
  }

  @Override
  public Catalog get() {
    return catalog.get();
  }

  TableHandle handle(String name) {
    return new TableHandle(this, name);
  }

  /** It does not connect to a catalog that connecting would create. */
  Optional<PinnedTable> find(String name) {
    return destination.catalog().isYetToBeCreated() ? Optional.empty() : call(handle(name)::find);
  }

  /** Runs a step on the anchor as it is now, and again if the step loses a race. */
  void onAnchor(Consumer<PinnedTable> step) {
    run(() -> step.accept(handle(destination.anchor()).load()));
  }

  Committer committer(CommitSettings settings) {
    return committer(destination, settings);
  }

  Committer committer(Destination of, CommitSettings settings) {
    return new Committer(this, of, settings, Clock.systemUTC(), Retry.LAUNCH);
  }

  void run(Runnable work) {
    call(
        () -> {
          work.run();
          return true;
        });
  }

  <T> T call(Supplier<T> work) {
    try {
      return Retry.run("prepare " + destination.table(), Retry.LAUNCH, work);
    } catch (GaveUpException e) {
      boolean badSetting =
          e.getCause() instanceof IllegalArgumentException
              || e.getCause() instanceof UnsupportedOperationException;
      throw badSetting ? new BadOptionException(String.valueOf(e.getMessage()), e) : e;
    }
  }

  @Override
  public void close() {
    catalog.close();
  }
}
