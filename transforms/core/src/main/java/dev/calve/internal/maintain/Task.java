package dev.calve.internal.maintain;

import java.util.Set;

/**
 * One step of maintenance on one table.
 *
 * @param what completes the words "Cannot ..." and "Would ..."
 * @param urgency how far the table is past a target, as a multiple
 * @param isLong whether it may take long enough to hold up the merging of small files
 * @param claims what no other task may work on meanwhile: data files, or a kind of work
 */
record Task(String what, double urgency, boolean isLong, Set<String> claims, Runnable work) {}
