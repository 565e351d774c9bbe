/** Runs Debezium's connectors from positions that the ledger holds. */
@NullMarked
package dev.calve.internal.cdc;

import org.jspecify.annotations.NullMarked;
