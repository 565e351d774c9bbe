package dev.calve.internal.source.kafka;

import static java.util.Objects.requireNonNull;

import dev.calve.internal.source.DataLoss;
import dev.calve.option.OnDataLoss;
import java.util.Collection;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;

/**
 * Handles a position that the log no longer has: fails, or skips as {@code --onDataLoss} allows.
 */
record LostOffsets(Clients clients, Admin admin, OnDataLoss onDataLoss) {

  /** Compares each reader's position with both ends of its log. Returns whether any has jumped. */
  boolean checkRanges(Collection<KafkaPartitionReader> readers) {
    ListOffsetsResult ends = ask(readers, OffsetSpec.latest());
    ListOffsetsResult firsts = ask(readers, OffsetSpec.earliest());
    boolean hasJumped = false;
    for (KafkaPartitionReader reader : readers) {
      TopicPartition key = reader.partition.key();
      try {
        hasJumped |=
            checkRange(
                reader,
                Clients.answer(firsts.partitionResult(key)).offset(),
                Clients.answer(ends.partitionResult(key)).offset());
      } catch (RetriableException offline) {
        // An offline partition must not hold up the others. It is checked again when it is back.
      }
    }
    return hasJumped;
  }

  /** Handles a log that was truncated at {@code latest} or before. */
  void onTruncation(KafkaPartitionReader reader, long latest) {
    PartitionPosition at = requireNonNull(reader.resumeAt());
    long firstUnread;
    try (RecordSearch search = new RecordSearch(clients)) {
      firstUnread = search.firstUnread(reader.partition, at.proof(), Math.min(latest, at.offset()));
    }
    String loss =
        ("%s from offset %d: its log was cut back, as by an unclean leader election or a restore,"
                + " so other records get offsets that were already read")
            .formatted(reader.partition, at.offset());
    DataLoss.refuseOrWarn(
        onDataLoss,
        "Cannot read %s. To keep the table's rows and go on from offset %d, use --onDataLoss=skip."
            .formatted(loss, firstUnread),
        "Going on from offset %d, and not reading %s.".formatted(firstUnread, loss));
    reader.jumpTo(firstUnread);
  }

  private boolean checkRange(KafkaPartitionReader reader, long oldest, long end) {
    PartitionPosition at = reader.resumeAt();
    if (at == null) {
      return false;
    }
    reader.noteOldest(oldest);
    if (end < at.offset()) {
      onTruncation(reader, end);
    } else if (oldest > at.offset()) {
      String lost = "offsets %d to %d in %s".formatted(at.offset(), oldest - 1, reader.partition);
      DataLoss.report(onDataLoss, lost, "Kafka has deleted them");
      reader.jumpTo(oldest);
    }
    return end < at.offset() || oldest > at.offset();
  }

  private ListOffsetsResult ask(Collection<KafkaPartitionReader> readers, OffsetSpec which) {
    return admin.listOffsets(
        readers.stream().collect(Collectors.toMap(reader -> reader.partition.key(), any -> which)));
  }
}
