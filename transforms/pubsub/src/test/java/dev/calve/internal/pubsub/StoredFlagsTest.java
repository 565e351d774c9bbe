package dev.calve.internal.pubsub;

import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.option.OnDataLoss;
import org.apache.beam.sdk.io.gcp.pubsub.PubsubOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.junit.jupiter.api.Test;

class StoredFlagsTest {
  private static final String NAME = "projects/project/subscriptions/clicks";

  /** A state folder holds this text, and is refused if the job's differs. */
  @Test
  void flagsKeepTheirWording() {
    assertThat(flags(null)).isEqualTo("--subscription=" + NAME + " and no --idAttribute");
    assertThat(flags("id")).isEqualTo("--subscription=" + NAME + " --idAttribute=id");
  }

  private static String flags(String idAttribute) {
    PubsubOptions options = PipelineOptionsFactory.as(PubsubOptions.class);
    return new PubsubFeed(options, NAME, null, idAttribute, OnDataLoss.FAIL, null).flags();
  }
}
