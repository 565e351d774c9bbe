/** Decodes Protobuf's binary encoding. */
@NullMarked
package dev.calve.internal.protobuf;

import org.jspecify.annotations.NullMarked;
