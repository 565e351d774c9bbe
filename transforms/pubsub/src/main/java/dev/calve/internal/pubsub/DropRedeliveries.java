package dev.calve.internal.pubsub;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.UUID;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.io.gcp.pubsub.PubsubMessage;
import org.apache.beam.sdk.state.BagState;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Instant;

/**
 * Drops a message that Pub/Sub delivers again after more than the 10 minutes for which Beam
 * remembers it, as it does when a job stops between a checkpoint and its acknowledgements. It needs
 * a runner whose bundles end at checkpoints.
 */
public final class DropRedeliveries
    extends PTransform<PCollection<PubsubMessage>, PCollection<PubsubMessage>> {
  private static final long serialVersionUID = 1L;

  /** State is stored by key, so neither the number of keys nor the fingerprint may ever change. */
  private static final int KEYS = 1024;

  private final Duration retention;

  public DropRedeliveries(Duration retention) {
    this.retention = retention;
  }

  @Override
  public PCollection<PubsubMessage> expand(PCollection<PubsubMessage> messages) {
    return messages
        .apply(
            "Key",
            WithKeys.of(
                    (PubsubMessage message) ->
                        Math.floorMod(String.valueOf(message.getMessageId()).hashCode(), KEYS))
                .withKeyType(TypeDescriptors.integers()))
        .apply("Drop", ParDo.of(new DropFn(retention)))
        .setCoder(messages.getCoder());
  }

  /**
   * An id alone may be used again: by a publisher for another event, and by an emulator that has
   * restarted. So the publish time is hashed too, or for a publisher's id the data, as its
   * duplicates differ in time.
   */
  private static UUID fingerprint(PubsubMessage message, long publishTime) {
    HashCode code =
        Hashing.murmur3_128()
            .newHasher()
            .putString(message.getMessageId() + "\n", UTF_8)
            .putBytes(
                message.getAttribute(PullClient.MESSAGE_ID) != null
                    ? message.getPayload()
                    : ByteBuffer.allocate(Long.BYTES).putLong(publishTime).array())
            .hash();
    ByteBuffer hash = ByteBuffer.wrap(code.asBytes());
    return new UUID(hash.getLong(), hash.getLong());
  }

  static final class DropFn extends DoFn<KV<Integer, PubsubMessage>, PubsubMessage> {
    private static final long serialVersionUID = 1L;
    private static final String RECENT = "recent";
    private static final String KEPT = "kept";

    @StateId(RECENT)
    @SuppressWarnings("unused")
    private final StateSpec<BagState<byte[]>> recent = StateSpecs.bag(ByteArrayCoder.of());

    @StateId(KEPT)
    @SuppressWarnings("unused")
    private final StateSpec<ValueState<byte[]>> kept = StateSpecs.value(ByteArrayCoder.of());

    private final Duration retention;
    private transient Unacknowledged unacknowledged;

    DropFn(Duration retention) {
      this.retention = retention;
    }

    @Setup
    public void setUp() {
      unacknowledged = new Unacknowledged(retention, System.currentTimeMillis());
    }

    @ProcessElement
    public void process(
        @Element KV<Integer, PubsubMessage> element,
        @Timestamp Instant publishTime,
        @StateId(RECENT) BagState<byte[]> recentState,
        @StateId(KEPT) ValueState<byte[]> keptState,
        OutputReceiver<PubsubMessage> out) {
      UUID fingerprint = fingerprint(element.getValue(), publishTime.getMillis());
      if (unacknowledged.add(
          element.getKey(), fingerprint, System.currentTimeMillis(), recentState, keptState)) {
        out.output(element.getValue());
      }
    }

    @FinishBundle
    public void finishBundle() {
      unacknowledged.endBundle(System.currentTimeMillis());
    }
  }
}
