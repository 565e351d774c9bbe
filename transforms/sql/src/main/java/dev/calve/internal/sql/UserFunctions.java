package dev.calve.internal.sql;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Causes;
import dev.calve.internal.config.Problems;
import dev.calve.internal.schema.query.FunctionCode;
import dev.calve.internal.sql.expression.FunctionJars;
import dev.calve.internal.sql.expression.UserCall;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Loads and checks the classes of {@code --functions}. */
final class UserFunctions {
  private UserFunctions() {}

  static List<UserFunction> load(FunctionCode code) {
    FunctionJars jars = FunctionJars.of(code.jars());
    List<UserFunction> functions = new ArrayList<>();
    Set<String> names = new HashSet<>();
    Problems problems = new Problems();
    new TreeMap<>(code.classes())
        .forEach(
            (name, className) ->
                problems.check(
                    () -> {
                      checkName(name, names);
                      functions.add(new UserFunction(name, evals(name, className, jars)));
                    }));
    problems.throwIfAny();
    return functions;
  }

  private static void checkName(String name, Set<String> earlier) {
    String upper = name.toUpperCase(Locale.ROOT);
    if (!name.matches("[A-Za-z]\\w*")) {
      throw refusal(name, "a name is a letter, and then letters, digits and underscores.");
    } else if (Functions.isBuiltIn(upper)) {
      throw refusal(name, "SQL has a function of that name. Choose another.");
    } else if (!earlier.add(upper)) {
      throw refusal(name, "another differs from it only by case. Choose another name.");
    }
  }

  private static List<UserCall.Eval> evals(String name, String className, FunctionJars jars) {
    List<UserCall.Eval> evals = new ArrayList<>();
    for (Method method : methods(name, className, jars)) {
      List<Class<?>> parameters = List.of(method.getParameterTypes());
      Stream.concat(parameters.stream(), Stream.of(method.getReturnType()))
          .filter(type -> JavaTypes.find(type).isEmpty())
          .findFirst()
          .ifPresent(
              type -> {
                throw refusal(
                    name,
                    "%s.eval has the type %s, which SQL lacks. Use %s."
                        .formatted(className, type.getTypeName(), JavaTypes.names()));
              });
      evals.add(
          new UserCall.Eval(
              name, jars, className, parameters, JavaTypes.of(method.getReturnType())));
    }
    if (evals.isEmpty()) {
      throw refusal(name, className + " must be public, and have a public static method eval.");
    }
    return evals;
  }

  private static List<Method> methods(String name, String className, FunctionJars jars) {
    try {
      return Stream.of(jars.load(className).getMethods())
          .filter(method -> method.getName().equals("eval"))
          .filter(method -> Modifier.isStatic(method.getModifiers()))
          .filter(method -> Modifier.isPublic(method.getDeclaringClass().getModifiers()))
          .sorted(Comparator.comparing(Method::toString))
          .toList();
    } catch (ClassNotFoundException e) {
      throw refusal(
          name,
          "there is no class "
              + className
              + ". Give its whole name, and its jar in --functionJars.");
    } catch (UnsupportedClassVersionError e) {
      throw refusal(
          name,
          "%s or a class that it uses was compiled for a newer Java. Compile it with javac's release set to 17."
              .formatted(className));
    } catch (LinkageError e) {
      throw refusal(
          name,
          "%s fails to load, with %s. Check its static initializer, and that --functionJars has all that it uses."
              .formatted(className, Causes.describe(e)));
    }
  }

  private static BadOptionException refusal(String name, String why) {
    return new BadOptionException("Cannot use '" + name + "' in --functions: " + why);
  }
}
