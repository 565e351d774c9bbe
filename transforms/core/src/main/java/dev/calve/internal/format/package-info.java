/** What a format is told, and what it must do. It is shared by sources and decoders. */
@NullMarked
package dev.calve.internal.format;

import org.jspecify.annotations.NullMarked;
