/** Removes the rows that match a condition, and on request every stored copy of them. */
@NullMarked
package dev.calve.internal.command.delete;

import org.jspecify.annotations.NullMarked;
