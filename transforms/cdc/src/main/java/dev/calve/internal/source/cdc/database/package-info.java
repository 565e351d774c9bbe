/** What the reader asks of any database, and what both kinds share. */
@NullMarked
package dev.calve.internal.source.cdc.database;

import org.jspecify.annotations.NullMarked;
