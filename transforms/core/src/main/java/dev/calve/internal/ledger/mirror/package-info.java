/** What is stored of a database's mirrors: the place in its log, its tables and their copies. */
@NullMarked
package dev.calve.internal.ledger.mirror;

import org.jspecify.annotations.NullMarked;
