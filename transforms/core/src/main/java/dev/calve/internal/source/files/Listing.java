package dev.calve.internal.source.files;

import java.util.List;
import java.util.Map;

/**
 * One listing of the input, with its files identified for one reader.
 *
 * @param identified in the order in which they are to be read. Files that only concern other
 *     readers may be missing.
 */
record Listing(
    List<SourceFile> files,
    Map<FileName, IdentifiedFile> identified,
    KnownFiles known,
    FileMatcher matcher,
    NewFiles newFiles) {}
