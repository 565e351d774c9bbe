package dev.calve.bench.harness;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** How many rows each contender copies from a full topic per second of CPU time. */
record Throughput(Input input, int events, int repeats, List<Contender> contenders)
    implements Benchmark {
  static final int START_UP_EVENTS = 1_000;
  static final int HEAP_GIGABYTES = 1;
  private static final int MOST_ATTEMPTS = 3;
  private static final int LARGEST_HEAP_GIGABYTES = 8;

  Throughput {
    for (Contender contender : contenders) {
      if (!input.contenders().contains(contender)) {
        throw new IllegalArgumentException(
            "Cannot run '%s' on %s: leave it out of --only."
                .formatted(contender.id(), input.title()));
      }
    }
  }

  @Override
  public String run(Workbench workbench) throws Exception {
    if (contenders.stream().anyMatch(Contender::isCalve)) {
      Commands.buildCalve(workbench.directory());
    }
    List<Trial> trials = new ArrayList<>();
    try (Topic tiny = new Topic(workbench.kafka(), "tiny", input);
        Topic full = new Topic(workbench.kafka(), "full", input)) {
      System.err.printf("Sending %,d events%n", events);
      tiny.fill(START_UP_EVENTS);
      full.fill(events);
      // Contenders alternate, so that a slow spell of the machine does not fall on one of them.
      for (int round = 1; round <= repeats; round++) {
        for (Contender contender : contenders) {
          trials.add(trial(workbench, contender, tiny, full, round));
        }
      }
    }
    return new ThroughputReport(this, trials).markdown();
  }

  /** The Flink sink's job can end without committing its last files. Such a run is made again. */
  private static Trial trial(
      Workbench workbench, Contender contender, Topic tiny, Topic full, int round)
      throws IOException, InterruptedException {
    for (int attempt = 1; ; attempt++) {
      try {
        String label = round + "." + attempt;
        return new Trial(
            contender,
            measure(workbench, contender, tiny, label),
            measure(workbench, contender, full, label));
      } catch (BenchmarkFailure failure) {
        if (contender.program() != Contender.FLINK || attempt == MOST_ATTEMPTS) {
          throw failure;
        }
        System.err.println(failure.getMessage());
      }
    }
  }

  private static Run measure(Workbench workbench, Contender contender, Topic topic, String round)
      throws IOException, InterruptedException {
    for (int heap = HEAP_GIGABYTES; heap <= LARGEST_HEAP_GIGABYTES; heap *= 2) {
      String name = "%s-%s-%s-%dg".formatted(round, contender.id(), topic.name(), heap);
      Path directory = workbench.newDirectory(name);
      System.err.print(name + ": ");
      Optional<Run> run = Run.of(contender, topic, heap, directory);
      if (run.isPresent()) {
        Program.Usage usage = run.get().usage();
        System.err.printf("%.2f s of CPU in %.1f s%n", usage.cpuSeconds(), usage.wallSeconds());
        return run.get();
      }
      System.err.println("out of memory");
    }
    throw new BenchmarkFailure(
        "Cannot measure %s: it runs out of memory in a %d GB heap. See %s"
            .formatted(contender.title(), LARGEST_HEAP_GIGABYTES, workbench.directory()));
  }
}
