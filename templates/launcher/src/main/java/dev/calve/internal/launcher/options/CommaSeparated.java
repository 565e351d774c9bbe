package dev.calve.internal.launcher.options;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a flag that is a list, although its transform's method takes text. Python and YAML give it
 * as a list.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface CommaSeparated {
  /** Whether the items are NAME:VALUE. Python and YAML then give a map. */
  boolean pairs() default false;
}
