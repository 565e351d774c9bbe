/** MySQL: its catalog, queries, and the binlog as a replica reads it. */
@NullMarked
package dev.calve.internal.source.cdc.mysql;

import org.jspecify.annotations.NullMarked;
