package dev.calve.internal.pubsub;

import dev.calve.internal.config.Pulse;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.beam.sdk.io.gcp.pubsub.PubsubClient;
import org.apache.beam.sdk.io.gcp.pubsub.PubsubClient.IncomingMessage;
import org.apache.beam.sdk.io.gcp.pubsub.PubsubClient.SubscriptionPath;
import org.apache.beam.sdk.io.gcp.pubsub.PubsubJsonClient;
import org.apache.beam.sdk.io.gcp.pubsub.PubsubOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.schemas.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Beam's client for PubsubIO's reader, with changes to how it pulls. Dataflow has a reader of its
 * own, and does not use it.
 */
public final class PullClient extends PubsubClient {
  /**
   * The attribute that carries a message's id where Beam puts the publisher's in its place. Pub/Sub
   * refuses publishers' attributes that start with "goog".
   */
  static final String MESSAGE_ID = "googcalve_message_id";

  /**
   * Flink asks each of its readers in turn for one message. So without a rest after an empty pull,
   * each message of a busy reader would wait for a request by each idle one.
   */
  private static final long REST_MILLIS = 250;

  /** Checkpoints hold this class's name, so it must not move. */
  public enum Factory implements PubsubClientFactory {
    INSTANCE;

    @Override
    public PubsubClient newClient(
        @Nullable String timestampAttribute, @Nullable String idAttribute, PubsubOptions options)
        throws IOException {
      return newClient(timestampAttribute, idAttribute, options, null);
    }

    @Override
    public PubsubClient newClient(
        @Nullable String timestampAttribute,
        @Nullable String idAttribute,
        PubsubOptions options,
        @Nullable String rootUrl)
        throws IOException {
      PubsubOptions used = options;
      if (Endpoint.isEmulator(options)) {
        // A copy, as the job may need its credentials for Cloud Storage.
        used = PipelineOptionsFactory.as(PubsubOptions.class);
        used.setPubsubRootUrl(options.getPubsubRootUrl());
        used.setGcpCredential(null);
      }
      return new PullClient(
          PubsubJsonClient.FACTORY.newClient(timestampAttribute, null, used, rootUrl),
          idAttribute,
          new WantedSources(options));
    }

    @Override
    public String getKind() {
      return PubsubJsonClient.FACTORY.getKind();
    }
  }

  private final PubsubClient client;
  private final @Nullable String idAttribute;
  private final WantedSources wanted;
  private long emptyAt;

  /** The client must know of no id attribute, so that its record ids are the messages' own. */
  PullClient(PubsubClient client, @Nullable String idAttribute, WantedSources wanted) {
    this.wanted = wanted;
    this.client = client;
    this.idAttribute = idAttribute;
  }

  @Override
  public List<IncomingMessage> pull(
      long nowMillis, SubscriptionPath subscription, int batchSize, boolean returnImmediately)
      throws IOException {
    Pulse.beatUnlessCommitting();
    // In either direction, as the clock may be set back.
    if (Math.abs(nowMillis - emptyAt) < REST_MILLIS) {
      return List.of();
    }
    long start = System.nanoTime();
    List<IncomingMessage> messages =
        client.pull(nowMillis, subscription, batchSize, returnImmediately);
    if (messages.isEmpty()) {
      emptyAt = nowMillis + TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
    }
    return messages.stream().map(this::identify).toList();
  }

  // The prefix keeps a publisher's id apart from the id of a message that lacks the attribute.
  private IncomingMessage identify(IncomingMessage pulled) {
    String id = idAttribute == null ? "" : pulled.message().getAttributesOrDefault(idAttribute, "");
    return id.isEmpty()
        ? pulled
        : IncomingMessage.of(
            pulled.message().toBuilder().putAttributes(MESSAGE_ID, pulled.recordId()).build(),
            pulled.timestampMsSinceEpoch(),
            pulled.requestTimeMsSinceEpoch(),
            pulled.ackId(),
            "attribute:" + id);
  }

  @Override
  public void acknowledge(SubscriptionPath subscription, List<String> ackIds) throws IOException {
    client.acknowledge(subscription, ackIds);
  }

  @Override
  public void modifyAckDeadline(SubscriptionPath subscription, List<String> ackIds, int seconds)
      throws IOException {
    client.modifyAckDeadline(subscription, ackIds, seconds);
  }

  /** Beam's reader calls this before its first pull, so a restored source is checked here. */
  @Override
  public int ackDeadlineSeconds(SubscriptionPath subscription) throws IOException {
    wanted.check(subscription.getPath(), idAttribute);
    return client.ackDeadlineSeconds(subscription);
  }

  @Override
  public boolean isEOF() {
    return client.isEOF();
  }

  @Override
  public void close() throws IOException {
    client.close();
  }

  @Override
  public int publish(TopicPath topic, List<OutgoingMessage> messages) {
    throw onlyPulls();
  }

  @Override
  public void createTopic(TopicPath topic) {
    throw onlyPulls();
  }

  @Override
  public void createTopic(TopicPath topic, SchemaPath schema) {
    throw onlyPulls();
  }

  @Override
  public void deleteTopic(TopicPath topic) {
    throw onlyPulls();
  }

  @Override
  public List<TopicPath> listTopics(ProjectPath project) {
    throw onlyPulls();
  }

  @Override
  public boolean isTopicExists(TopicPath topic) {
    throw onlyPulls();
  }

  @Override
  public void createSubscription(TopicPath topic, SubscriptionPath subscription, int seconds) {
    throw onlyPulls();
  }

  @Override
  public void deleteSubscription(SubscriptionPath subscription) {
    throw onlyPulls();
  }

  @Override
  public List<SubscriptionPath> listSubscriptions(ProjectPath project, TopicPath topic) {
    throw onlyPulls();
  }

  @Override
  public void createSchema(SchemaPath path, String content, com.google.pubsub.v1.Schema.Type type) {
    throw onlyPulls();
  }

  @Override
  public void deleteSchema(SchemaPath path) {
    throw onlyPulls();
  }

  @Override
  public SchemaPath getSchemaPath(TopicPath topic) {
    throw onlyPulls();
  }

  @Override
  public Schema getSchema(SchemaPath path) {
    throw onlyPulls();
  }

  private static UnsupportedOperationException onlyPulls() {
    return new UnsupportedOperationException("Cannot do more than read a subscription.");
  }
}
