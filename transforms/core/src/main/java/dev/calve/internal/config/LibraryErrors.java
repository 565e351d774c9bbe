package dev.calve.internal.config;

import static java.util.Objects.requireNonNullElse;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Rewords errors for users of the library. Messages are written with flags, such as {@code
 * --sortBy}, and a public transform replaces those by its methods as an error leaves it.
 */
public final class LibraryErrors {
  /** What is quoted, and the indented lines that show a query. */
  private static final String USERS_TEXT = "(?m)^  .*|(?<!\\w)(['\"`]).*?\\1(?!\\w)";

  /** A refused value may hold spaces, so it ends only where the message's own words go on. */
  private static final String REFUSED_VALUE =
      "(?<=Cannot (?:use|read) --\\w{1,40}=).*?(?=: | (?:as|for|here|to|with) )";

  private static final String SUGGESTED_VALUE = "'.*?'(?!\\w)|\\S+?(?=[.,:;]?(?!\\S))";

  /** Group 2 is a flag's name and group 3 its value. The user's text matches with neither. */
  private static final Pattern PART =
      Pattern.compile(
          "%s|(?<!\\S)--(\\w+)(?:=(%s|%s)|(?=[.,:;]?(?!\\S)))"
              .formatted(USERS_TEXT, REFUSED_VALUE, SUGGESTED_VALUE));

  private static final ThreadLocal<Boolean> KEEPS_FLAGS = ThreadLocal.withInitial(() -> false);

  private LibraryErrors() {}

  /** Runs a step, whose errors then name these transforms' methods. The first to have one wins. */
  public static <T> T namingMethods(Supplier<T> step, Class<?>... transforms) {
    if (KEEPS_FLAGS.get()) {
      return step.get();
    }
    try {
      return step.get();
    } catch (BadOptionException e) {
      throw new BadOptionException(reword(e, transforms), e);
    } catch (RefusedException e) {
      throw new RefusedException(reword(e, transforms), e);
    } catch (GaveUpException e) {
      throw new GaveUpException(reword(e, transforms), e);
    }
  }

  /** Runs a step of the launcher, which calls the same methods for a user who gave flags. */
  public static <T> T keepingFlags(Supplier<T> step) {
    boolean before = KEEPS_FLAGS.get();
    KEEPS_FLAGS.set(true);
    try {
      return step.get();
    } finally {
      KEEPS_FLAGS.set(before);
    }
  }

  /** Gives each flag in a message another name, in place of its own and its dashes. */
  public static String renameFlags(String message, UnaryOperator<String> names) {
    return PART.matcher(message)
        .replaceAll(
            part ->
                Matcher.quoteReplacement(
                    part.group(2) == null
                        ? part.group()
                        : names.apply(part.group(2))
                            + (part.group(3) == null ? "" : "=" + part.group(3))));
  }

  private static String reword(RuntimeException error, Class<?>... transforms) {
    Map<String, Method> methods = new HashMap<>();
    for (Class<?> transform : transforms) {
      FlagMethods.of(transform).forEach(methods::putIfAbsent);
    }
    return PART.matcher(String.valueOf(error.getMessage()))
        .replaceAll(part -> Matcher.quoteReplacement(reword(part, methods)));
  }

  private static String reword(MatchResult part, Map<String, Method> methods) {
    Method method = methods.get(part.group(2));
    if (method == null) {
      return part.group();
    }
    boolean isFactory = Modifier.isStatic(method.getModifiers());
    return "%s%s(%s)"
        .formatted(
            isFactory ? method.getDeclaringClass().getSimpleName() + "." : "",
            method.getName(),
            argument(method, part.group(2), part.group(3)));
  }

  private static String argument(Method method, String flag, @Nullable String value) {
    if (FlagMethods.flags(method).size() > 1) {
      return value == null ? flag : flag + "=" + value;
    }
    return value != null && method.getParameterTypes()[0].isEnum()
        ? value.toUpperCase(Locale.ROOT).replace('-', '_')
        : requireNonNullElse(value, "...");
  }
}
