package dev.calve.internal.source.files;

import dev.calve.internal.source.files.FoundFile.Place;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the newest local files of a watched input open, so that one that is renamed out of it, or
 * deleted, can still be read to its end.
 */
final class HeldFiles implements Closeable {
  /** The limit on open files that are listed, and separately on those that have left the input. */
  private static final int MAX_HELD = 64;

  private static final class Held {
    private final FileChannel channel;
    private FoundFile found;
    private @Nullable SourceFile departed;

    /** When it departed or last grew. */
    private long activeAt;

    private Held(FileChannel channel, FoundFile found) {
      this.channel = channel;
      this.found = found;
    }
  }

  private final FileConnector connector;
  private final ProbeBudget budget;
  private final Map<Object, Held> byInode = new LinkedHashMap<>();

  HeldFiles(FileConnector connector, ProbeBudget budget) {
    this.connector = connector;
    this.budget = budget;
  }

  /** Whether this file was in the input, under whatever name. */
  boolean holds(FoundFile file) {
    return byInode.containsKey(file.inode());
  }

  /**
   * Updates the held files from a listing, and returns those that have left the input.
   *
   * @param needed the inodes of the files with records that are not yet in the table
   */
  List<SourceFile> follow(List<FoundFile> listing, Set<Object> needed, long now)
      throws IOException {
    Map<Object, FoundFile> listed = new HashMap<>();
    listing.stream().filter(file -> file.inode() != null).forEach(f -> listed.put(f.inode(), f));
    List<FoundFile> newest =
        listed.values().stream()
            .filter(file -> file.place() == Place.INPUT || holds(file))
            .sorted(Comparator.comparingLong(FoundFile::modified).reversed())
            .limit(MAX_HELD)
            .toList();
    List<SourceFile> departed = new ArrayList<>();
    long unlisted = byInode.keySet().stream().filter(inode -> !listed.containsKey(inode)).count();
    for (Map.Entry<Object, Held> entry : List.copyOf(byInode.entrySet())) {
      Held held = entry.getValue();
      FoundFile found = listed.get(entry.getKey());
      boolean keeps;
      if (found != null) {
        held.found = found;
        held.departed = null;
        keeps = newest.contains(found);
      } else {
        boolean wasFinal = held.departed != null && held.departed.isFinal();
        boolean isNew = held.departed == null;
        SourceFile file = depart(held, now);
        keeps =
            file != null
                && (isNew
                    || needed.contains(entry.getKey())
                    || !((wasFinal && file.isFinal()) || unlisted > MAX_HELD));
        if (file != null && keeps) {
          departed.add(file);
        } else {
          unlisted--;
        }
      }
      if (!keeps) {
        byInode.remove(entry.getKey());
        held.channel.close();
      }
    }
    for (FoundFile file : newest) {
      if (!holds(file)) {
        hold(file);
      }
    }
    return departed;
  }

  @Override
  public void close() throws IOException {
    for (Held held : byInode.values()) {
      held.channel.close();
    }
    byInode.clear();
  }

  /** Null if it can no longer be read, as on a network file system. */
  private @Nullable SourceFile depart(Held held, long now) {
    long size;
    try {
      size = held.channel.size();
    } catch (IOException stale) {
      return null;
    }
    FoundFile before = held.found;
    boolean hasGrown = size != before.size();
    held.activeAt = hasGrown || held.departed == null ? now : held.activeAt;
    held.found =
        new FoundFile(
            before.path(),
            size,
            hasGrown ? now : before.modified(),
            Place.DEPARTED,
            before.inode(),
            null);
    SourceFile file =
        held.departed == null
            ? new SourceFile(held.found, connector, budget, held.channel, now)
            : held.departed.relisted(held.found, now);
    if (now - held.activeAt > SourceFile.FINAL_AGE.toMillis()) {
      file.noteFinal();
    }
    held.departed = file;
    return file;
  }

  private void hold(FoundFile file) throws IOException {
    FileChannel channel = null;
    try {
      channel = FileChannel.open(Path.of(file.path()));
      Object inode = file.again().inode();
      if (inode != null && inode.equals(file.inode())) {
        byInode.put(inode, new Held(channel, file));
        return;
      }
    } catch (IOException e) {
      // Whoever reads the file finds out whether it has gone, or may not be read.
    }
    if (channel != null) {
      channel.close();
    }
  }
}
