/** Makes and lists the tables that records are routed to. */
@NullMarked
package dev.calve.internal.route;

import org.jspecify.annotations.NullMarked;
