package dev.calve;

import java.util.Map;

/**
 * What {@link WriteEvents#replayRejects} did.
 *
 * @param moved how many records left the rejects table
 * @param left how many stay, by their reason
 */
public record ReplayResult(long moved, Map<String, Long> left) {}
