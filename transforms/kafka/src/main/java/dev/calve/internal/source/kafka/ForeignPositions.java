package dev.calve.internal.source.kafka;

import static java.util.Objects.requireNonNullElse;

import dev.calve.internal.config.RefusedException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Finds the stored positions that are, or may be, from another cluster than the one being read. */
final class ForeignPositions {
  private final StoredTopics stored;
  private final KafkaCluster cluster;
  final boolean isOtherCluster;
  final Set<TopicId> foreign = new HashSet<>();

  /** Topics with no position on this cluster, each with the stored topics that it may continue. */
  final Map<TopicId, List<TopicId>> successors = new LinkedHashMap<>();

  ForeignPositions(StoredTopics stored, KafkaCluster cluster) {
    this.stored = stored;
    this.cluster = cluster;
    String id = stored.clusterId();
    // With no cluster's id to go by, only a topic's own id shows that the cluster is the same.
    isOtherCluster =
        id != null
            ? !id.equals(cluster.id())
            : !stored.topics().isEmpty() && stored.topics().stream().noneMatch(cluster::has);
    for (TopicId topic : stored.topics()) {
      if (isOtherCluster || stored.isLeftBehind(topic) || (id == null && !cluster.has(topic))) {
        foreign.add(topic);
      }
    }
    List<TopicId> read =
        cluster.partitions().stream().map(KafkaPartition::ofTopic).distinct().toList();
    Set<String> names = read.stream().map(TopicId::name).collect(Collectors.toSet());
    for (TopicId topic : read) {
      TopicId own = stored.storedAs(topic);
      if (foreign.contains(own) || stored.positions(own).isEmpty()) {
        List<TopicId> earlier = predecessors(topic.name(), names);
        if (isOtherCluster || !earlier.isEmpty()) {
          successors.put(topic, earlier);
        }
      }
    }
  }

  static RefusedException otherCluster(String storedId, String id) {
    return refusal(
        "the Kafka cluster " + id,
        "the table's positions are from the cluster " + storedId + ". Check --bootstrapServers",
        id);
  }

  boolean needsMove() {
    return isOtherCluster || !successors.isEmpty();
  }

  void refuseIfForeign() {
    if (!needsMove()) {
      return;
    }
    String storedId = stored.clusterId();
    if (isOtherCluster && storedId != null) {
      throw otherCluster(storedId, cluster.id());
    }
    String topic =
        successors.entrySet().stream()
            .filter(each -> !each.getValue().isEmpty())
            .map(each -> "the topic " + each.getKey().name())
            .findFirst()
            .orElse(null);
    throw refusal(
        requireNonNullElse(topic, "the Kafka cluster " + cluster.id()),
        storedId != null
            ? "the table's positions for it are from an earlier cluster"
            : (topic != null ? "its id has changed" : "it has none of the table's topics")
                + ", and the table's positions do not say which cluster they are from. For new or"
                + " re-created topics on the same cluster, use --newCluster=%s:earliest"
                    .formatted(cluster.id()),
        cluster.id());
  }

  /** MirrorMaker names a copy after its source, as in {@code east.clicks}. */
  private List<TopicId> predecessors(String name, Set<String> read) {
    List<TopicId> namesakes = foreign.stream().filter(old -> old.name().equals(name)).toList();
    return !namesakes.isEmpty()
        ? namesakes
        : foreign.stream()
            .filter(old -> !read.contains(old.name()))
            .filter(old -> name.endsWith("." + old.name()) || old.name().endsWith("." + name))
            .toList();
  }

  private static RefusedException refusal(String what, String why, String id) {
    return new RefusedException(
        ("Cannot read %s: %s. If the records have moved to this cluster, say where to go on with"
                + " --newCluster=%s:same-offsets, or after the colon group:NAME or a time.")
            .formatted(what, why, id));
  }
}
