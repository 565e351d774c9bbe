/** The choices that the transforms take. */
@NullMarked
package dev.calve.option;

import org.jspecify.annotations.NullMarked;
