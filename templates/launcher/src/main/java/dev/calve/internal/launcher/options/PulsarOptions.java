package dev.calve.internal.launcher.options;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.calve.option.OnDataLoss;
import org.apache.beam.sdk.options.Default;
import org.apache.beam.sdk.options.Description;
import org.apache.beam.sdk.options.Validation;
import org.jspecify.annotations.Nullable;

/** The flags of {@code pulsar-to-iceberg}. */
public interface PulsarOptions extends SinkOptions {
  @Description("The brokers, as pulsar://HOST:PORT or pulsar+ssl://HOST:PORT.")
  @Validation.Required
  String getServiceUrl();

  void setServiceUrl(String value);

  @Description("The topics to read, separated by commas.")
  @Validation.Required
  @CommaSeparated
  String getTopics();

  void setTopics(String value);

  @Description(
      "Pulsar client settings, such as authPluginClassName and authParams, as a JSON object.")
  @JsonIgnore
  @Nullable String getPulsarProperties();

  void setPulsarProperties(@Nullable String value);

  @Description(
      "The subscription that makes Pulsar keep messages until they are committed. By default calve-"
          + " and the --pipelineId.")
  @Nullable String getSubscription();

  void setSubscription(@Nullable String value);

  @Description(
      "Where the first start begins: earliest, latest, or a time such as 2025-03-01T10:00:00Z."
          + " Later starts go on from the table.")
  @Default.String("earliest")
  String getStartFrom();

  void setStartFrom(String value);

  @Description("End with the records that exist at the start.")
  boolean getStopAtEnd();

  void setStopAtEnd(boolean value);

  @Description("What to do when Pulsar may have deleted records that the table lacks.")
  @Default.Enum("FAIL")
  OnDataLoss getOnDataLoss();

  void setOnDataLoss(OnDataLoss value);
}
