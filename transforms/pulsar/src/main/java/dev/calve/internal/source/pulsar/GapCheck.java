package dev.calve.internal.source.pulsar;

import dev.calve.internal.config.RefusedException;
import dev.calve.internal.config.Retry;
import dev.calve.internal.ledger.Position;
import dev.calve.internal.source.DataLoss;
import java.time.Instant;
import org.apache.pulsar.client.api.Message;

/**
 * Tells whether a missing position means lost messages or another topic. Pulsar deletes whole
 * ledgers, oldest first, and ledgers' ids only grow. So in the same topic, nothing older than a
 * missing message is left.
 */
record GapCheck(PulsarConnector connector, Partition partition, PartitionProbe probe) {

  /** Refuses a topic that cannot be the position's, whatever {@code --onDataLoss} says. */
  void checkIsSameTopic(Position position) {
    Message<byte[]> first =
        Retry.run("read " + partition.name(), Retry.OUTAGE, probe::first).orElse(null);
    MessageProof proof = MessageProof.of(position);
    // A copy on another cluster has new ids, and the old publish times.
    if (first != null
        && (MessageIds.before(first.getMessageId()).part(0) <= position.part(0)
            || (proof != null && first.getPublishTime() <= proof.published()))) {
      throw otherTopic(position);
    }
  }

  void reportLoss(Position position) {
    DataLoss.report(
        connector.onDataLoss(),
        "any messages that came just after " + position.withProof("") + " in " + partition.name(),
        "Pulsar has deleted that far, or the topic was created again");
  }

  RefusedException otherTopic(Position position) {
    MessageProof proof = MessageProof.of(position);
    return new RefusedException(
        ("Cannot go on reading %s from %s: that position is of another topic of this name, such as"
                + " on another cluster. Check --serviceUrl. To move to this topic, give a new"
                + " --pipelineId, and as --startFrom the time from which the table lacks its"
                + " messages.%s")
            .formatted(
                partition.name(),
                position.withProof(""),
                proof == null
                    ? ""
                    : " Its last of this partition was published at "
                        + Instant.ofEpochMilli(proof.published())
                        + "."));
  }
}
