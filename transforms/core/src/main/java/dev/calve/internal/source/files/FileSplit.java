package dev.calve.internal.source.files;

/**
 * The lines, blocks or row groups of a file that start in {@code [start, end)}. A file that cannot
 * be split belongs whole to its first split.
 */
record FileSplit(IdentifiedFile identified, long start, long end) {
  /** Where the file is now. */
  String path() {
    return identified.file().found().path();
  }

  String stream() {
    return identified.name().stream(start);
  }

  /**
   * The hash that assigns it to a reader. All splits of compressed content go to one reader, as it
   * cannot be read from an offset.
   */
  int spread() {
    boolean isStored = identified.length() <= identified.file().found().size();
    return identified.spread() + (isStored ? (int) (start / (end - start)) : 0);
  }

  /** Whether this split's position holds the file's current stamp. */
  boolean keepsStamp() {
    KnownFile known = identified.known();
    return known == null || start >= known.lastStart();
  }
}
