package dev.calve.internal.source.kafka;

import dev.calve.internal.config.Problems;
import dev.calve.internal.config.Spelling;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.errors.LeaderNotAvailableException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** The topics to read: those named, or else those that match a pattern. */
public record Topics(List<String> names, @Nullable String pattern) implements Serializable {
  List<KafkaPartition> partitions(Admin admin) {
    return pattern == null ? partitions(admin, names) : among(admin, all(admin));
  }

  /** The partitions to read, given all of the cluster's topics. */
  List<KafkaPartition> among(Admin admin, Set<TopicId> all) {
    if (pattern == null) {
      return partitions(admin, names);
    }
    Predicate<String> matches = Pattern.compile(pattern).asMatchPredicate();
    return partitions(admin, all.stream().map(TopicId::name).filter(matches).toList());
  }

  /** The partitions of those of the topics that exist. */
  static List<KafkaPartition> partitions(Admin admin, Collection<String> topics) {
    List<KafkaPartition> partitions = new ArrayList<>();
    for (KafkaFuture<TopicDescription> future :
        new TreeMap<>(admin.describeTopics(Set.copyOf(topics)).topicNameValues()).values()) {
      try {
        TopicDescription topic = Clients.answer(future);
        for (TopicPartitionInfo each : topic.partitions()) {
          partitions.add(new KafkaPartition(topic.name(), topic.topicId(), each.partition()));
        }
      } catch (UnknownTopicOrPartitionException deleted) {
        // It is read again if it comes back.
      }
    }
    return partitions;
  }

  void check(Admin admin, boolean mustMatch) {
    Set<String> all = all(admin).stream().map(TopicId::name).collect(Collectors.toSet());
    Problems problems = new Problems();
    for (String name : names) {
      if (!all.contains(name)) {
        problems.add(
            "Cannot read the topic '"
                + name
                + "': it does not exist, or this account may not see it."
                + Spelling.suggest(name, all));
      }
    }
    if (pattern != null && mustMatch && partitions(admin).isEmpty()) {
      problems.add(
          "Cannot read --topicPattern=" + pattern + " to its end: no topic's whole name matches.");
    }
    problems.throwIfAny();
  }

  static Set<TopicId> all(Admin admin) {
    return Clients.answer(admin.listTopics().listings()).stream()
        .map(topic -> new TopicId(topic.name(), topic.topicId()))
        .collect(Collectors.toCollection(HashSet::new));
  }

  static Node leader(Admin admin, KafkaPartition partition) {
    return Clients.answer(admin.describeTopics(List.of(partition.topic())).allTopicNames())
        .values()
        .stream()
        .flatMap(topic -> topic.partitions().stream())
        .filter(each -> each.partition() == partition.number())
        .map(TopicPartitionInfo::leader)
        .filter(leader -> leader != null && !leader.isEmpty())
        .findFirst()
        .orElseThrow(() -> new LeaderNotAvailableException("No broker leads " + partition));
  }
}
