package dev.calve.internal.config;

import java.util.Locale;

/** The modules that only some builds have, because their libraries are large. */
public enum OptionalModule {
  AWS,
  AZURE,
  CDC,
  DATAFLOW,
  GCP,
  HIVE,
  KAFKA,
  KINESIS,
  NESSIE,
  PROTOBUF,
  PUBSUB,
  PULSAR,
  SPARK,
  SQL;

  /** The end of an error's message, for when the class path lacks this module. */
  public String remedy() {
    String name = name().toLowerCase(Locale.ROOT);
    return ("This build lacks the %s connector. Set CALVE_WITH=%s for ./calve or ./package, or add"
            + " calve-%s to your own build.")
        .formatted(name, name, this == DATAFLOW || this == SPARK ? "runner-" + name : name);
  }

  /** Fails unless the module's classes are present. {@code action} completes "Cannot ...". */
  public void require(String action, String... classes) {
    for (String name : classes) {
      if (!hasClass(name)) {
        throw new BadOptionException("Cannot " + action + ". " + remedy());
      }
    }
  }

  /** Looks for the class without loading it. */
  public static boolean hasClass(String name) {
    return OptionalModule.class.getResource("/" + name.replace('.', '/') + ".class") != null;
  }
}
