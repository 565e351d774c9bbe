package dev.calve.internal.launcher.options;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.calve.option.DateOrder;
import dev.calve.option.EpochUnit;
import dev.calve.option.Format;
import org.apache.beam.sdk.options.Default;
import org.apache.beam.sdk.options.Description;
import org.apache.beam.sdk.options.PipelineOptions;
import org.jspecify.annotations.Nullable;

/** How records are decoded. */
public interface FormatOptions extends PipelineOptions {
  @Description("How records are encoded. By default a file's extension tells, and else it is json.")
  @Nullable Format getFormat();

  void setFormat(@Nullable Format value);

  @Description("A file with the messages' Avro schema, or with their Protobuf descriptor set.")
  @Nullable String getSourceSchema();

  void setSourceSchema(@Nullable String value);

  @Description("The Protobuf message in --sourceSchema, such as shop.Order, if it has several.")
  @Nullable String getMessageType();

  void setMessageType(@Nullable String value);

  @Description("The schema registry, for Avro and Protobuf in Confluent's wire format.")
  @JsonIgnore
  @Nullable String getSchemaRegistryUrl();

  void setSchemaRegistryUrl(@Nullable String value);

  @Description("The registry client's settings, such as basic.auth.user.info, as a JSON object.")
  @JsonIgnore
  @Nullable String getSchemaRegistryProperties();

  void setSchemaRegistryProperties(@Nullable String value);

  @Description(
      "The array in each JSON object whose elements are the records, such as result.items.")
  @Nullable String getRecordPath();

  void setRecordPath(@Nullable String value);

  @Description("The character set of text files with no byte order mark, such as windows-1252.")
  @Nullable String getEncoding();

  void setEncoding(@Nullable String value);

  @Description("The character between CSV's values, or 'tab'. By default the file tells.")
  @Nullable String getCsvSeparator();

  void setCsvSeparator(@Nullable String value);

  @Description("The names of the columns, for CSV with no header.")
  @Nullable String getCsvColumns();

  void setCsvColumns(@Nullable String value);

  @Description("How many lines stand above a CSV file's header. By default the file tells.")
  @Nullable Integer getCsvSkipLines();

  void setCsvSkipLines(@Nullable Integer value);

  @Description("Values that stand for null in CSV beside the empty one, such as 'NA,NULL'.")
  @Nullable String getCsvNulls();

  void setCsvNulls(@Nullable String value);

  @Description("The decimal mark in CSV: '.' or ','. By default the file tells.")
  @Nullable String getDecimalMark();

  void setDecimalMark(@Nullable String value);

  @Description("Whether the day or the month comes first in a date such as 03/04/2025.")
  @Default.Enum("AUTO")
  DateOrder getDateOrder();

  void setDateOrder(DateOrder value);

  @Description("The unit of numbers that are written to timestamp columns.")
  @Default.Enum("AUTO")
  EpochUnit getEpochUnit();

  void setEpochUnit(EpochUnit value);
}
