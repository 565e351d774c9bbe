package dev.calve.internal.config;

import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Looks through an exception's causes, which runners and libraries wrap many times. */
public final class Causes {
  private static final int MAX_DEPTH = 50;

  private Causes() {}

  public static Stream<Throwable> of(Throwable error) {
    return Stream.iterate(error, Objects::nonNull, Throwable::getCause).limit(MAX_DEPTH);
  }

  public static <T extends Throwable> Optional<T> find(Throwable error, Class<T> type) {
    return of(error).filter(type::isInstance).map(type::cast).findFirst();
  }

  /** The innermost cause in one line, without secrets. */
  public static String describe(Throwable error) {
    Throwable root = of(error).reduce(error, (outer, inner) -> inner);
    String line = root.getMessage() == null ? "" : root.getMessage().lines().findFirst().orElse("");
    return Secrets.redact(root.getClass().getSimpleName() + (line.isEmpty() ? "" : ": " + line));
  }

  /**
   * The cause for an error of Calve's, or null if it shows a secret. Runners log causes and show
   * them on their web pages, and a JDBC error quotes its whole URL.
   */
  public static @Nullable Throwable unlessSecret(Throwable cause) {
    return of(cause).map(Throwable::toString).allMatch(text -> Secrets.redact(text).equals(text))
        ? cause
        : null;
  }
}
