/** A file's bytes: as they are stored, decompressed, and as UTF-8. */
@NullMarked
package dev.calve.internal.content;

import org.jspecify.annotations.NullMarked;
