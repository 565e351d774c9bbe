package dev.calve.internal.config;

import java.io.InterruptedIOException;
import java.net.SocketTimeoutException;
import java.nio.channels.ClosedByInterruptException;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.CancellationException;

/** Judges what a user's function throws. Its message is never shown, as it may quote a record. */
public final class UserCode {
  private UserCode() {}

  /**
   * Says what was thrown and where, if the record is to blame. Anything else is thrown on, and
   * fails the job.
   *
   * @param origin the function's class
   */
  public static String blameRecord(String name, Class<?> origin, Throwable thrown) {
    Optional<VirtualMachineError> fatal = Causes.find(thrown, VirtualMachineError.class);
    if (fatal.isPresent()) {
      throw fatal.get();
    }
    if (Thread.currentThread().isInterrupted()
        || Causes.of(thrown).anyMatch(UserCode::isInterruption)) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Cannot go on: " + name + " was interrupted.");
    }
    String what = name + " threw " + describe(thrown, origin);
    Optional<Error> error = Causes.find(thrown, Error.class);
    if (error.isPresent()) {
      // The virtual machine writes these messages, which name the class that is missing.
      String detail = error.get() instanceof LinkageError ? " (" + error.get() + ")" : "";
      throw new RefusedException(
          "Cannot go on: %s%s. Only an Exception rejects a record. Mend the function, and start the job again."
              .formatted(what, detail));
    }
    return what;
  }

  /** A timeout is an InterruptedIOException too, and concerns only its record. */
  private static boolean isInterruption(Throwable cause) {
    return cause instanceof InterruptedException
        || cause instanceof ClosedByInterruptException
        || (cause instanceof InterruptedIOException && !(cause instanceof SocketTimeoutException));
  }

  private static String describe(Throwable thrown, Class<?> origin) {
    Throwable root = Causes.of(thrown).reduce(thrown, (outer, inner) -> inner);
    String outermost = origin.getName().replaceFirst("\\$.*", "");
    String place =
        Arrays.stream(thrown.getStackTrace())
            .filter(frame -> (frame.getClassName() + "$").startsWith(outermost + "$"))
            .filter(frame -> frame.getFileName() != null && frame.getLineNumber() > 0)
            .findFirst()
            .map(frame -> " at " + frame.getFileName() + ":" + frame.getLineNumber())
            .orElse("");
    String cause =
        root.getClass() == thrown.getClass() ? "" : ", caused by " + root.getClass().getName();
    return thrown.getClass().getName() + place + cause;
  }
}
