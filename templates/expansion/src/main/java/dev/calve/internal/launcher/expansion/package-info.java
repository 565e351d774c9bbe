/** Offers the templates and {@code WriteRows} to Beam's other SDKs, as schema transforms. */
@NullMarked
package dev.calve.internal.launcher.expansion;

import org.jspecify.annotations.NullMarked;
