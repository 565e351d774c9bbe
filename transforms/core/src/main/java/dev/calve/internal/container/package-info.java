/** The header and the blocks of an Avro container file. */
@NullMarked
package dev.calve.internal.container;

import org.jspecify.annotations.NullMarked;
