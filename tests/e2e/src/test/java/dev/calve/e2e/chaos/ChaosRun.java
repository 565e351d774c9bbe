package dev.calve.e2e.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Throwables;
import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.util.concurrent.MoreExecutors;
import dev.calve.internal.ledger.Ledger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.commons.io.file.PathUtils;
import org.apache.commons.lang3.function.Failable;
import org.apache.iceberg.util.PropertyUtil;

/**
 * One scenario under a seeded run of faults. Each round has every kind of fault, and ends with an
 * audit. The faults of one job, or of one other target, come in turn, and beside all others. The
 * seed fixes the faults and the records, and not the timing.
 */
final class ChaosRun {
  static final Duration PATIENCE = Duration.ofMinutes(10);

  private static final int MOST_CALM_ROUNDS = 20;

  private final Rig rig;
  private final ChaosScenario scenario;
  private final Random random;
  private final List<ChaosJob> jobs;
  private final Audit audit;
  private final Outages outages;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Multiset<Fault> injected = ConcurrentHashMultiset.create();
  private int audits;

  private ChaosRun(Rig rig, ChaosScenario scenario) throws Exception {
    this.rig = rig;
    this.scenario = scenario;
    random = new Random(new SplittableRandom(rig.seed).nextLong());
    jobs = scenario.jobs(rig);
    jobs.forEach(rig::closing);
    audit = new Audit(rig, jobs);
    outages = new Outages(rig, audit.tables());
    // So that none starts a job after the jobs have been closed.
    rig.closing(() -> MoreExecutors.shutdownAndAwaitTermination(threads, Duration.ofSeconds(10)));
    rig.closing(threads::shutdownNow);
  }

  /** Takes a number of faults, a seed and a scenario. */
  public static void main(String[] arguments) {
    try {
      run(
          ChaosScenario.valueOf(arguments[2].toUpperCase(Locale.ROOT)),
          Integer.parseInt(arguments[0]),
          Long.parseLong(arguments[1]));
      System.exit(0);
    } catch (Exception | AssertionError e) {
      System.out.println(Throwables.getStackTraceAsString(e));
      System.exit(1);
    }
  }

  static void run(ChaosScenario scenario, int faults, long seed) throws Exception {
    Path folder = Files.createTempDirectory("calve-chaos-");
    System.out.printf(
        "%s, seed %d: %d faults. If it fails, its logs stay in %s%n",
        scenario, seed, faults, folder);
    try (Rig rig = new Rig(folder, seed)) {
      Thread closer = new Thread(Failable.asRunnable(rig::close));
      Runtime.getRuntime().addShutdownHook(closer);
      rig.closing(() -> Runtime.getRuntime().removeShutdownHook(closer));
      new ChaosRun(rig, scenario).inject(faults);
    }
    PathUtils.deleteDirectory(folder);
  }

  private void inject(int faults) throws Exception {
    Instant began = Instant.now();
    for (ChaosJob job : jobs) {
      job.workload.resume();
      job.start(null);
    }
    jobs.forEach(ChaosJob::awaitCommit);
    audit();
    while (injected.size() < faults) {
      List<Fault> round = draw();
      play(
          round.subList(0, Math.min(round.size(), faults - injected.size())),
          injected.size() + round.size() / 2 >= faults / 2);
      audit();
    }
    // A short run may be over before maintenance has had anything to do.
    for (int extra = 0; extra < MOST_CALM_ROUNDS && counts().containsValue(0L); extra++) {
      play(List.of(), true);
      audit();
    }
    Map<String, Long> counts = counts();
    assertThat(counts).allSatisfy((what, count) -> assertThat(count).as(what).isPositive());
    audit.checkCanFail();
    System.out.printf(
        "%s, seed %d: nothing lost or doubled in %d audits, after %d faults in %d s.%n  %s%n  %s%n",
        scenario,
        rig.seed,
        audits,
        injected.size(),
        Duration.between(began, Instant.now()).toSeconds(),
        new TreeMap<>(Maps.asMap(injected.elementSet(), injected::count)),
        counts);
  }

  /** Short outages come twice, so that they go on for about as long as the jobs' restarts. */
  private List<Fault> draw() {
    List<Fault> round = new ArrayList<>(scenario.faults());
    Collections.shuffle(round, random);
    round.addAll(
        round.stream()
            .filter(fault -> fault.target == Fault.Target.CATALOG || fault == Fault.STORE_CUT)
            .toList());
    return round;
  }

  private void play(List<Fault> round, boolean isPastHalf) throws Exception {
    Map<Object, List<Fault>> byTarget = new LinkedHashMap<>();
    jobs.forEach(job -> byTarget.put(job, new ArrayList<>()));
    int turn = random.nextInt(jobs.size());
    for (Fault fault : round) {
      Object target =
          fault.target == Fault.Target.JOB ? jobs.get(turn++ % jobs.size()) : fault.target;
      byTarget.computeIfAbsent(target, any -> new ArrayList<>()).add(fault);
    }
    for (ChaosJob job : jobs) {
      job.workload.resume();
    }
    Map<Object, Future<?>> running = new HashMap<>();
    byTarget.forEach(
        (target, faults) -> {
          Random own = new Random(random.nextLong());
          running.put(
              target,
              threads.submit(
                  () ->
                      target instanceof ChaosJob job
                          ? disturb(job, faults, isPastHalf, own)
                          : disturb(faults, own)));
        });
    while (!running.isEmpty()) {
      Thread.sleep(100);
      for (Object target : List.copyOf(running.keySet())) {
        if (running.get(target).isDone()) {
          running.remove(target).get();
        }
      }
      for (ChaosJob job : jobs) {
        if (!running.containsKey(job)) {
          job.supervise();
        }
      }
    }
  }

  /**
   * The first fault comes while the job deals with a change of its input. Of the others, one in
   * four does not wait until the job has started again.
   */
  private Void disturb(ChaosJob job, List<Fault> faults, boolean isPastHalf, Random own)
      throws Exception {
    if (job.isOfRelease() && isPastHalf) {
      job.awaitCommit();
      log("upgrade of " + job.folder.getFileName());
      job.upgrade(own);
      job.awaitReading();
    }
    if (!job.isOfRelease()) {
      job.workload.evolve();
    }
    job.awaitCommit();
    for (int i = 0; i < faults.size(); i++) {
      if (i > 0 && own.nextInt(4) > 0) {
        job.awaitReading();
      }
      Thread.sleep(own.nextInt(3_000));
      job.supervise();
      log(faults.get(i) + " of " + job.folder.getFileName() + "/start-" + job.starts());
      job.suffer(faults.get(i), own);
      injected.add(faults.get(i));
    }
    return null;
  }

  private Void disturb(List<Fault> faults, Random own) throws Exception {
    for (Fault fault : faults) {
      if (outages.inject(fault, own)) {
        log(fault + " is over");
        injected.add(fault);
      }
    }
    return null;
  }

  private void audit() throws Exception {
    audit.run();
    log("audit " + ++audits + " has passed, after " + injected.size() + " faults");
  }

  private Map<String, Long> counts() throws Exception {
    Map<String, Long> counts = new TreeMap<>();
    for (ChaosJob job : jobs) {
      counts.merge("starts", (long) job.starts(), Long::sum);
      job.workload
          .counts()
          .forEach(
              (what, count) -> counts.put(what + " of " + job.workload.tables().get(0), count));
    }
    Predicate<FaultyRestCatalog.Commit> isMaintenance = FaultyRestCatalog.Commit::isMaintenance;
    counts.put("commits", rig.catalog.commits().filter(isMaintenance.negate()).count());
    counts.put("commits by maintenance", rig.catalog.commits().filter(isMaintenance).count());
    if (scenario == ChaosScenario.UPGRADE) {
      // 0.1.0 stores version 1 of the ledger, and no later release does.
      rig.catalog
          .commits()
          .flatMap(
              commit ->
                  PropertyUtil.propertiesWithPrefix(commit.summary(), Ledger.key(""))
                      .values()
                      .stream())
          .collect(
              Collectors.partitioningBy(
                  ledger -> ledger.startsWith("{\"version\":1,"), Collectors.counting()))
          .forEach(
              (isOld, count) ->
                  counts.put("commits " + (isOld ? "before" : "after") + " the upgrade", count));
    }
    return counts;
  }

  private static void log(String event) {
    System.out.printf("%tT %s%n", System.currentTimeMillis(), event);
  }
}
