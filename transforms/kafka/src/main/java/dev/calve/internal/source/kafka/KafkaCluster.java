package dev.calve.internal.source.kafka;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;

/**
 * A cluster's id, topics and partitions, as its brokers report them.
 *
 * @param topics all that the account may see
 * @param partitions those that the job reads
 */
record KafkaCluster(String id, Set<TopicId> topics, List<KafkaPartition> partitions) {
  static KafkaCluster describe(Admin admin, Topics wanted) {
    Set<TopicId> topics = Topics.all(admin);
    List<KafkaPartition> partitions = wanted.among(admin, topics);
    partitions.forEach(partition -> topics.add(partition.ofTopic()));
    // The id is read last, so that a switch of cluster cannot put new topics under the old id.
    String id = Clients.answer(admin.describeCluster().clusterId());
    return new KafkaCluster(id == null || id.isEmpty() ? "none" : id, topics, partitions);
  }

  /** Adds a newer description of the same cluster, and keeps the topics deleted since. */
  KafkaCluster updatedBy(KafkaCluster now) {
    if (!now.id.equals(id)) {
      throw ForeignPositions.otherCluster(id, now.id);
    }
    Set<TopicId> all = new HashSet<>(topics);
    all.addAll(now.topics);
    return new KafkaCluster(id, all, now.partitions);
  }

  /** A topic that had no id is known by its name alone. */
  boolean has(TopicId topic) {
    return topic.lacksId()
        ? topics.stream().anyMatch(each -> each.name().equals(topic.name()))
        : topics.contains(topic);
  }
}
