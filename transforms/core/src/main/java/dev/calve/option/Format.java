package dev.calve.option;

/** How records are encoded. */
public enum Format {
  /** Objects: one in each message; in files one on each line, in an array, or pretty-printed. */
  JSON,
  /** Rows of values, whose separator is found in the file. */
  CSV,
  /** CSV with tabs between the values. */
  TSV,
  /** Container files, or messages with a fixed schema or in Confluent's wire format. */
  AVRO,
  /** Messages with a fixed descriptor set, or in Confluent's wire format. */
  PROTOBUF,
  /** Files only. */
  PARQUET,
  /** Each message, or each line of a file, as it is, in the column {@code value}. */
  RAW,
  /** Debezium's change events: JSON with or without its schema, or Avro with a registry. */
  DEBEZIUM
}
