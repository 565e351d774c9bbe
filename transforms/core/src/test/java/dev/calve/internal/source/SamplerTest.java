package dev.calve.internal.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.calve.internal.fixtures.Json;
import dev.calve.internal.format.FormatSettings;
import dev.calve.internal.format.RecordPath;
import dev.calve.internal.format.codecs.Codecs;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class SamplerTest {
  private static final String MANY = "[" + "{'id':1},".repeat(50) + "{}]";

  @Test
  void wrapperIsToldByItsArraysNameOrShare() {
    assertThat(wrappedPath("{'meta':{'count':1},'data':[{'id':1}]}")).hasToString("data");
    assertThat(wrappedPath("{'n':51,'shop':{'orders':" + MANY + "}}")).hasToString("shop.orders");
  }

  @Test
  void recordWithAListIsNoWrapper() {
    assertThat(wrappedPath("{'id':1,'items':[{'sku':'a'},{'sku':'b'}]}")).isNull();
    assertThat(wrappedPath("{'data':[1,2]}")).isNull();
    assertThat(wrappedPath("{'data':" + MANY + "}", "{'id':1}")).isNull();
  }

  @Test
  void nameThatAShellWouldRunIsNotOffered() {
    assertThat(wrappedPath("{'$(x)':" + MANY + "}")).isNull();
  }

  private static RecordPath wrappedPath(String... records) {
    return Sampler.wrappedPath(
        List.of(Json.chunk(records)), new Codecs(FormatSettings.DEFAULT, Duration.ZERO));
  }
}
