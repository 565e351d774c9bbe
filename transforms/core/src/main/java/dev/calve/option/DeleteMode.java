package dev.calve.option;

/** How an upsert or a delete takes the old row out of its table. */
public enum DeleteMode {
  /** Marks it in a position delete file, or on a version 3 table in a deletion vector. */
  MERGE_ON_READ,
  /** Writes its file again without it. That is far slower, and leaves no delete files. */
  COPY_ON_WRITE
}
