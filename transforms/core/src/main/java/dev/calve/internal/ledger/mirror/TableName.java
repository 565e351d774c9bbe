package dev.calve.internal.ledger.mirror;

/** A table of the source. Its namespace is a schema in PostgreSQL, and a database in MySQL. */
public record TableName(String namespace, String name) {
  @Override
  public String toString() {
    return namespace + "." + name;
  }
}
