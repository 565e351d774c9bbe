package dev.calve.internal.source.files;

import dev.calve.internal.ledger.Position;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A file of which something has been read, as the positions of its splits describe it. */
final class KnownFile {
  /** One split's position. */
  record Part(long start, Position position, SplitPosition bookmark, @Nullable SplitProof proof) {}

  private final FileName name;
  private final List<Part> parts = new ArrayList<>(1);

  /** The last split with a proof. Only its stamp is kept up to date. */
  private @Nullable Part last;

  KnownFile(FileName name) {
    this.name = name;
  }

  void add(long start, Position position) {
    Part part = new Part(start, position, SplitPosition.of(position), SplitProof.of(position));
    parts.add(part);
    parts.sort(Comparator.comparingLong(Part::start));
    if (part.proof() != null && (last == null || last.start() < start)) {
      last = part;
    }
  }

  FileName name() {
    return name;
  }

  /** In the file's order. */
  List<Part> parts() {
    return parts;
  }

  @Nullable Part part(long start) {
    return parts.stream().filter(part -> part.start() == start).findAny().orElse(null);
  }

  /** The start of the split that holds the file's current stamp. */
  long lastStart() {
    return last == null ? 0 : last.start();
  }

  /** Null if only release 0.1.0 has read it. */
  @Nullable SplitProof proof() {
    return last == null ? null : last.proof();
  }

  SplitProof.@Nullable Stamp stamp() {
    SplitProof proof = proof();
    return proof == null ? null : proof.stamp();
  }

  /** Where it was last seen. */
  String path() {
    SplitProof.Stamp stamp = stamp();
    return stamp == null || stamp.movedTo().isEmpty() ? name.path() : stamp.movedTo();
  }

  int serial() {
    SplitProof.Stamp stamp = stamp();
    return stamp == null ? 0 : stamp.serial();
  }

  /** Empty if it is not known. */
  String prefixHash() {
    SplitProof.Stamp stamp = stamp();
    return stamp == null ? "" : stamp.prefixHash();
  }

  /** Empty if it is not known. */
  String firstRecord() {
    SplitProof first = parts.get(0).proof();
    return first == null ? "" : first.firstRecord();
  }

  /** Whether any record was read. A reject of the whole file does not count. */
  boolean hasRecords() {
    return parts.stream().anyMatch(part -> part.bookmark().offset() > 0);
  }

  /** Roughly how much of its content was read. */
  long bytesRead() {
    SplitProof proof = proof();
    return proof == null ? parts.get(parts.size() - 1).bookmark().offset() : proof.read().to();
  }

  /** Whether this is the file, by its path, size and time alone. */
  boolean matchesSizeAndTime(FoundFile file) {
    SplitProof.Stamp stamp = stamp();
    return stamp != null
        && stamp.isVerified()
        && stamp.size() == file.size()
        && stamp.modified() == file.modified()
        && path().equals(file.path());
  }

  /** Why reading stopped in the whole file. A gap between splits counts as unread records. */
  StopReason stopReason() {
    SplitProof proof = proof();
    if (proof == null || proof.stopReason() == StopReason.GIVEN_UP) {
      return proof == null ? StopReason.MID_SPLIT : StopReason.GIVEN_UP;
    }
    long reached = 0;
    for (Part part : parts) {
      SplitProof next = part.proof();
      if (part.start() > lastStart()) {
        break;
      }
      if (next == null
          || next.read().from() > reached
          || next.stopReason() == StopReason.MID_SPLIT) {
        return StopReason.MID_SPLIT;
      }
      reached = Math.max(reached, next.read().to());
    }
    return proof.stopReason();
  }

  /** Whether it is known to have had records that were not read. */
  boolean isUnfinished() {
    return proof() != null
        && hasRecords()
        && (stopReason() == StopReason.MID_SPLIT || stopReason() == StopReason.END_OF_SPLIT);
  }
}
