package dev.calve.internal.source.cdc.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.calve.internal.ledger.mirror.TableName;
import dev.calve.internal.source.cdc.database.SourceUrl;
import dev.calve.internal.source.cdc.database.Sql;
import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.postgresql.Driver;
import org.postgresql.PGProperty;

/**
 * Opens connections on which each value has one spelling, whatever the server's or the job's
 * defaults.
 */
record PostgresConnections(SourceUrl url) {
  private static final Map<String, String> DEFAULTS =
      Map.of("ApplicationName", "Calve", "tcpKeepAlive", "true", "socketTimeout", "600");
  private static final Set<String> OWN =
      Set.of("replication", "preferQueryMode", "readOnly", "PGHOST", "PGPORT", "PGDBNAME");
  private static final String SETTINGS =
      """
      SET DateStyle = ISO; SET IntervalStyle = postgres; SET TimeZone = 'UTC'; SET extra_float_digits = 3;
      SET bytea_output = hex; SET standard_conforming_strings = on; SET row_security = off; SET jit = off;
      SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0; SET lock_timeout = '2s'
      """;

  PostgresConnections {
    List<String> known =
        Arrays.stream(PGProperty.values())
            .map(PGProperty::getName)
            .filter(name -> !OWN.contains(name))
            .toList();
    url.parameters().keySet().forEach(name -> url.requireKnown(name, known));
  }

  Sql ordinary() {
    return new Sql(url, () -> open(Map.of()));
  }

  Sql replication() {
    return new Sql(
        url,
        () ->
            open(
                Map.of(
                    "replication",
                    "database",
                    "preferQueryMode",
                    "simple",
                    "assumeMinServerVersion",
                    "14")));
  }

  static String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  static String quote(TableName table) {
    return quote(table.namespace()) + "." + quote(table.name());
  }

  static String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  private Connection open(Map<String, String> own) throws SQLException {
    Properties properties = new Properties();
    properties.putAll(DEFAULTS);
    properties.putAll(url.parameters());
    properties.putAll(own);
    String address =
        "jdbc:postgresql://%s:%d/%s"
            .formatted(url.host(), url.port(), URLEncoder.encode(url.database(), UTF_8));
    return Sql.execute(requireNonNull(new Driver().connect(address, properties)), SETTINGS);
  }
}
