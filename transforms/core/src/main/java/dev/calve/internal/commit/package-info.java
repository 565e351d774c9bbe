/** Turns bundles into snapshots. Only {@code CommitFn} knows of Beam. */
@NullMarked
package dev.calve.internal.commit;

import org.jspecify.annotations.NullMarked;
