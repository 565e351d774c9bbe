package dev.calve.e2e.structure;

import static com.tngtech.archunit.core.domain.JavaModifier.ABSTRACT;
import static com.tngtech.archunit.core.domain.JavaModifier.FINAL;
import static com.tngtech.archunit.core.domain.JavaModifier.PROTECTED;
import static com.tngtech.archunit.core.domain.JavaModifier.PUBLIC;
import static com.tngtech.archunit.core.domain.JavaModifier.STATIC;
import static com.tngtech.archunit.core.domain.JavaModifier.SYNTHETIC;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.domain.JavaField;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.JavaType;
import com.tngtech.archunit.core.domain.JavaTypeVariable;
import com.tngtech.archunit.core.domain.properties.CanBeAnnotated;
import com.tngtech.archunit.core.domain.properties.HasModifiers;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.GaveUpException;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.launcher.terminal.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.beam.sdk.annotations.Internal;
import org.junit.jupiter.api.Test;

/**
 * Pins what is promised for good: a line may be added, and none may change or go. {@code
 * -Dcalve.repin} rewrites the file. The metrics' names and labels are pinned by core's {@code
 * MetricsTest}.
 */
class SurfaceTest {
  private static final Path PIN = Path.of("src/test/resources/pins/surface.txt");
  private static final Pattern NOT_PROMISED =
      Pattern.compile(
          "(dev\\.calve\\.(internal|sandbox)|org\\.apache\\.(hadoop|iceberg\\.CalveSpecs))\\b");
  private static final Pattern FLAG = Pattern.compile("\\| `(--\\w+)` \\| (.*) \\|");
  private static final Pattern TERMS =
      Pattern.compile("(One of:|By default|Required).*?\\.(?= |$)");

  @Test
  void classesFlagsAndExitCodesStayAsPromised() throws IOException {
    String text =
        "# Classes\n" + classes() + "\n# Commands\n" + commands() + "\n# Exit codes\n\n" + exits();
    if (Boolean.getBoolean("calve.repin")) {
      Files.writeString(PIN, text);
    }

    assertThat(PIN).hasContent(text);
  }

  @Test
  void noPromisedSignatureShowsAnInternalType() {
    assertThat(classes().lines())
        .contains("  public static dev.calve.WriteRows to(String)")
        .noneMatch(NOT_PROMISED.asPredicate());
  }

  private static String classes() {
    return MainClasses.ALL.stream()
        .filter(SurfaceTest::isPromised)
        .sorted(Comparator.comparing(JavaClass::getName))
        .map(each -> "\n" + heading(each) + "\n" + members(each))
        .collect(joining())
        .replaceAll("java\\.(lang|util)\\.(?=[A-Z])", "");
  }

  private static boolean isPromised(JavaClass each) {
    return !NOT_PROMISED.matcher(each.getName()).lookingAt()
        && isVisible(each)
        && each.getEnclosingClass().map(SurfaceTest::isPromised).orElse(true);
  }

  private static <T extends HasModifiers & CanBeAnnotated> boolean isVisible(T each) {
    Set<JavaModifier> modifiers = each.getModifiers();
    return (modifiers.contains(PUBLIC) || modifiers.contains(PROTECTED))
        && !modifiers.contains(SYNTHETIC)
        && !each.isAnnotatedWith(Internal.class.getName());
  }

  private static String heading(JavaClass each) {
    Stream<JavaType> parents =
        Stream.concat(each.getSuperclass().stream(), each.getInterfaces().stream())
            .filter(parent -> !parent.getName().equals(Object.class.getName()));
    return modifiers(each)
        + (each.isInterface() ? "interface " : "class ")
        + each.getName()
        + variables(each.getTypeParameters())
        + listed(" : ", parents.map(SurfaceTest::name), "");
  }

  private static String members(JavaClass each) {
    return each.getMembers().stream()
        .filter(SurfaceTest::isVisible)
        .filter(member -> !(each.isEnum() && member.getName().matches("values|valueOf")))
        .sorted(Comparator.comparing(JavaMember::getName).thenComparing(SurfaceTest::signature))
        .map(member -> "  " + modifiers(member) + signature(member) + "\n")
        .collect(joining());
  }

  private static String signature(JavaMember member) {
    if (member instanceof JavaField field) {
      return name(field.getType()) + " " + field.getName();
    }
    JavaCodeUnit code = (JavaCodeUnit) member;
    return (variables(code.getTypeParameters()) + " ").stripLeading()
        + name(code.getReturnType())
        + " "
        + code.getName()
        + code.getParameterTypes().stream().map(SurfaceTest::name).collect(joining(", ", "(", ")"))
        + listed(" throws ", code.getExceptionTypes().stream().map(JavaClass::getName), "");
  }

  private static String name(JavaType type) {
    return type instanceof JavaClass array && array.isArray()
        ? name(array.getComponentType()) + "[]"
        : type.getName();
  }

  private static String modifiers(HasModifiers each) {
    return Stream.of(PUBLIC, PROTECTED, ABSTRACT, STATIC, FINAL)
        .filter(each.getModifiers()::contains)
        .map(modifier -> modifier.name().toLowerCase(Locale.ROOT) + " ")
        .collect(joining());
  }

  private static String variables(List<? extends JavaTypeVariable<?>> variables) {
    return listed("<", variables.stream().map(each -> each.getName() + bounds(each)), ">");
  }

  private static String bounds(JavaTypeVariable<?> variable) {
    return listed(" extends ", variable.getBounds().stream().map(SurfaceTest::name), "");
  }

  private static String listed(String before, Stream<String> items, String after) {
    String text = items.collect(joining(", "));
    return text.isEmpty() ? "" : before + text + after;
  }

  /**
   * Reads the flags from the manual, which {@code CommandTest} checks against their declarations.
   */
  private static String commands() throws IOException {
    String page = Files.readString(Path.of("../../docs/options.md"));
    StringBuilder text = new StringBuilder();
    for (String line : page.substring(page.indexOf("<!--")).lines().toList()) {
      Matcher flag = FLAG.matcher(line);
      if (line.startsWith("## ")) {
        text.append('\n').append(line.replaceAll("## |`", "")).append('\n');
      } else if (line.startsWith("It also takes ")) {
        text.append("  ").append(line.replace("`", "")).append('\n');
      } else if (flag.matches()) {
        Stream<String> terms = TERMS.matcher(flag.group(2)).results().map(MatchResult::group);
        text.append("  ").append(flag.group(1));
        terms.sorted().forEach(term -> text.append(' ').append(term));
        text.append('\n');
      }
    }
    return text.toString();
  }

  /** The exit codes of failures. {@code CommandTest} checks that success exits 0. */
  private static String exits() {
    Throwable fault = new IllegalStateException("any other failure");
    return Stream.of(
            new BadOptionException("bad options or bad input"),
            new RefusedException("a refusal"),
            new GaveUpException("an outage", fault),
            fault)
        .map(failure -> Failure.report(failure) + " " + failure.getMessage() + "\n")
        .collect(joining());
  }
}
