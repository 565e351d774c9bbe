package dev.calve.internal.launcher.options;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.calve.option.OnDataLoss;
import org.apache.beam.sdk.options.Default;
import org.apache.beam.sdk.options.Description;
import org.apache.beam.sdk.options.Validation;
import org.jspecify.annotations.Nullable;

/** The flags of {@code kafka-to-iceberg}. */
public interface KafkaOptions extends SinkOptions {
  @Description("The brokers, as HOST:PORT,HOST:PORT.")
  @Validation.Required
  String getBootstrapServers();

  void setBootstrapServers(String value);

  @Description("The topics to read, separated by commas.")
  @CommaSeparated
  @Nullable String getTopics();

  void setTopics(@Nullable String value);

  @Description(
      "Instead of --topics, a regular expression for their whole names. New ones are found while"
          + " running.")
  @Nullable String getTopicPattern();

  void setTopicPattern(@Nullable String value);

  @Description("Kafka client settings, such as for SASL and TLS, as a JSON object.")
  @JsonIgnore
  @Nullable String getKafkaProperties();

  void setKafkaProperties(@Nullable String value);

  @Description("A consumer group to copy committed positions to, for tools that watch lag.")
  @Nullable String getConsumerGroup();

  void setConsumerGroup(@Nullable String value);

  @Description(
      "Where the first start begins: earliest, latest, a time such as 2025-03-01T10:00:00Z, or"
          + " group:NAME. Later starts go on from the table.")
  @Default.String("earliest")
  String getStartFrom();

  void setStartFrom(String value);

  @Description(
      "Where to go on after a move to the cluster with this id: ID:same-offsets, ID:group:NAME, or"
          + " ID: and a time, earliest or latest. It has no effect once the table has moved.")
  @Nullable String getNewCluster();

  void setNewCluster(@Nullable String value);

  @Description("End with the records that exist at the start.")
  boolean getStopAtEnd();

  void setStopAtEnd(boolean value);

  @Description(
      "What to do when Kafka has deleted records that the table lacks, or has cut its log.")
  @Default.Enum("FAIL")
  OnDataLoss getOnDataLoss();

  void setOnDataLoss(OnDataLoss value);
}
