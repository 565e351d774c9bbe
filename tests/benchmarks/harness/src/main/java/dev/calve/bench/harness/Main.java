package dev.calve.bench.harness;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** Runs one benchmark. The report goes to standard output, and progress to standard error. */
public final class Main {
  private static final String USAGE =
      """
      Usage: tests/benchmarks/run throughput [--events=10000000] [--repeats=1] [--only=calve,unmaintained,flink,flink1,connect,beam]
                                             [--input=json|avro|protobuf|nested]
             tests/benchmarks/run compaction [--events=10000000] [--repeats=1] [--only=calve,pyarrow,spark]
             tests/benchmarks/run loads [--repeats=1] [--other=LAUNCHER]
             tests/benchmarks/run scale [--events=3000000]
             tests/benchmarks/run sql [--events=10000000] [--repeats=1] [--only=listed,star,totals,lookup,three]
             tests/benchmarks/run freshness [--seconds=120]
             tests/benchmarks/run upsert [--rows=10000000] [--commits=100] [--changes=100000] [--seconds=4]
                                         [--formatVersion=2] [--only=calve,flink] [--maintenance=auto]
             tests/benchmarks/run soak [--commits=2000] [--maintenance=auto,off]
             tests/benchmarks/run kills [--kills=10] [--only=calve,flink,beam]
             tests/benchmarks/run sizes [--seconds=540]
             tests/benchmarks/run cloud [--only=plain,flink,routed,upsert,routed500,slow,slow-direct,metadata]
                                        [--commits=N] [--metadataCommits=2000] [--keys=100000] [--maintenance=auto]
             tests/benchmarks/run mirror [--rows=3000000] [--repeats=1] [--other=LAUNCHER]
                                         [--only=postgres,mysql,lineitem,readers,large]
             tests/benchmarks/run protobuf
      """;

  private Main() {}

  public static void main(String[] arguments) throws Exception {
    Callable<String> benchmark;
    try {
      benchmark = parse(List.of(arguments));
    } catch (IllegalArgumentException wrong) {
      System.err.println(wrong.getMessage());
      System.err.print(USAGE);
      System.exit(2);
      return;
    }
    int status = 0;
    try {
      System.out.print(benchmark.call());
    } catch (BenchmarkFailure failure) {
      System.err.println(failure.getMessage());
      status = 1;
    }
    System.exit(status);
  }

  private static Callable<String> parse(List<String> arguments) {
    if (arguments.isEmpty()) {
      throw new IllegalArgumentException("Name a benchmark.");
    }
    List<String> rest = arguments.subList(1, arguments.size());
    if (arguments.get(0).equals("protobuf")) {
      Flags.parse(rest);
      return ProtobufDecoding::run;
    }
    if (arguments.get(0).equals("mirror")) {
      Flags flags = Flags.parse(rest, "rows", "repeats", "only", "other");
      return new Mirror(
              flags.number("rows", 3_000_000, 10_000),
              flags.number("repeats", 1, 1),
              List.of(
                  flags.text("only").orElse("postgres,mysql,lineitem,readers,large").split(",")),
              Stream.concat(Stream.of(Commands.script()), flags.text("other").stream()).toList())
          ::run;
    }
    Benchmark benchmark = withKafka(arguments.get(0), rest);
    return () -> {
      try (Workbench workbench = Workbench.open()) {
        return benchmark.run(workbench);
      }
    };
  }

  private static Benchmark withKafka(String name, List<String> rest) {
    return switch (name) {
      case "throughput" -> {
        Flags flags = Flags.parse(rest, "events", "repeats", "only", "input");
        Input input = flags.text("input").map(Input::parse).orElse(Input.JSON);
        yield new Throughput(
            input,
            flags.number("events", 10_000_000, Throughput.START_UP_EVENTS + 1),
            flags.number("repeats", 1, 1),
            flags.text("only").map(Contender::parseList).orElse(input.contenders()));
      }
      case "upsert" -> {
        Flags flags =
            Flags.parse(
                rest,
                "rows",
                "commits",
                "changes",
                "seconds",
                "formatVersion",
                "maintenance",
                "only");
        yield new Upsert(
            flags.number("rows", 10_000_000, 1),
            flags.number("commits", 100, 1),
            flags.number("changes", 100_000, 1_000),
            flags.number("seconds", 4, 1),
            flags.number("formatVersion", 2, 2),
            flags.text("maintenance").orElse("auto"),
            Contender.parseList(flags.text("only").orElse("calve,flink")));
      }
      case "compaction" -> {
        Flags flags = Flags.parse(rest, "events", "repeats", "only");
        yield new Compaction(
            flags.number("events", 10_000_000, 100_000),
            flags.number("repeats", 1, 1),
            List.of(flags.text("only").orElse("calve,pyarrow,spark").split(",")));
      }
      case "loads" -> {
        Flags flags = Flags.parse(rest, "repeats", "other");
        yield new Loads(
            flags.number("repeats", 1, 1),
            Stream.concat(Stream.of(Commands.script()), flags.text("other").stream()).toList());
      }
      case "sql" -> {
        Flags flags = Flags.parse(rest, "events", "repeats", "only");
        yield new Sql(
            flags.number("events", 10_000_000, Throughput.START_UP_EVENTS + 1),
            flags.number("repeats", 1, 1),
            flags.text("only").map(text -> List.of(text.split(","))).orElse(List.of()));
      }
      case "soak" -> {
        Flags flags = Flags.parse(rest, "commits", "maintenance");
        yield new Soak(
            flags.number("commits", 2_000, 4),
            List.of(flags.text("maintenance").orElse("auto,off").split(",")));
      }
      case "scale" -> new Scale(Flags.parse(rest, "events").number("events", 3_000_000, 1_000));
      case "kills" -> {
        Flags flags = Flags.parse(rest, "kills", "only");
        yield new Kills(
            flags.number("kills", 10, 1),
            Contender.parseList(flags.text("only").orElse("calve,flink,beam")));
      }
      case "cloud" ->
          Cloud.parse(
              Flags.parse(rest, "only", "commits", "metadataCommits", "keys", "maintenance"));
      case "sizes" -> new Sizes(Flags.parse(rest, "seconds").number("seconds", 540, 1));
      case "freshness" -> new Freshness(Flags.parse(rest, "seconds").number("seconds", 120, 1));
      default ->
          throw new IllegalArgumentException("Cannot run '" + name + "': no such benchmark.");
    };
  }
}
