package dev.calve.internal.batch;

import org.apache.iceberg.Schema;

/**
 * Rows that fit one table.
 *
 * @param uuid the incarnation of the table that {@code schema} belongs to
 */
public record TableRows(String table, String uuid, Schema schema, StructColumn values) {}
