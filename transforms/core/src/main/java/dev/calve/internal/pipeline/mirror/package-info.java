/** What a database's reader needs done in the Iceberg tables. */
@NullMarked
package dev.calve.internal.pipeline.mirror;

import org.jspecify.annotations.NullMarked;
