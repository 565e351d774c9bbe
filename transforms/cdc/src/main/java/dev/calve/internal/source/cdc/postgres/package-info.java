/** PostgreSQL: its catalog, COPY, and the log as pgoutput sends it. */
@NullMarked
package dev.calve.internal.source.cdc.postgres;

import org.jspecify.annotations.NullMarked;
