package dev.calve.internal.source.cdc.mysql;

import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.jdbc.NonRegisteringDriver;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.ledger.mirror.TableName;
import dev.calve.internal.source.cdc.database.SourceUrl;
import dev.calve.internal.source.cdc.database.Sql;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;

/**
 * Opens connections on which each value has one spelling, whatever the server's or the job's
 * defaults.
 */
record MySqlConnections(SourceUrl url) {
  private static final Map<String, String> DEFAULTS =
      Map.of("connectTimeout", "30000", "socketTimeout", "600000");

  /**
   * The binlog is read from the socket itself, so the driver must neither compress nor read ahead.
   */
  private static final Map<String, String> OWN =
      Map.of(
          "characterEncoding",
          "UTF-8",
          "useCompression",
          "false",
          "useReadAheadInput",
          "false",
          "useServerPrepStmts",
          "false",
          "useCursorFetch",
          "false",
          "autoReconnect",
          "false",
          "characterSetResults",
          "UTF-8");

  /** Debezium's names for the driver's settings. */
  private static final Map<String, String> TLS =
      Map.of(
          "ssl.mode",
          "sslMode",
          "ssl.truststore",
          "trustCertificateKeyStoreUrl",
          "ssl.truststore.password",
          "trustCertificateKeyStorePassword",
          "ssl.keystore",
          "clientCertificateKeyStoreUrl",
          "ssl.keystore.password",
          "clientCertificateKeyStorePassword");

  /**
   * The session's settings. The last exists from MySQL 8.0.30 on, and keeps a generated primary key
   * visible.
   */
  private static final String SETTINGS =
      """
      SET SESSION time_zone = '+00:00', sql_mode = '', lock_wait_timeout = 2, net_write_timeout = 600,
        max_execution_time = 0, sql_select_limit = 18446744073709551615, sql_auto_is_null = 0
        /*!80030 , show_gipk_in_create_table_and_information_schema = ON */
      """;

  MySqlConnections {
    List<String> known =
        Stream.concat(
                TLS.keySet().stream(),
                Arrays.stream(PropertyKey.values()).map(PropertyKey::getKeyName))
            .filter(name -> !OWN.containsKey(name))
            .toList();
    url.parameters().keySet().forEach(name -> url.requireKnown(name, known));
  }

  Sql open() {
    return open(false);
  }

  Sql forBinlog() {
    return open(true);
  }

  static String quote(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  static String quote(TableName table) {
    return quote(table.namespace()) + "." + quote(table.name());
  }

  private Sql open(boolean isUnbuffered) {
    Properties properties = new Properties();
    properties.putAll(DEFAULTS);
    url.parameters()
        .forEach(
            (name, value) ->
                properties.put(
                    TLS.getOrDefault(name, name),
                    name.matches("ssl\\.\\w+store") ? Path.of(value).toUri().toString() : value));
    properties.putAll(OWN);
    properties.put("useUnbufferedInput", String.valueOf(isUnbuffered));
    return new Sql(
        url,
        () -> {
          Connection connection =
              new NonRegisteringDriver()
                  .connect("jdbc:mysql://%s:%d/".formatted(url.host(), url.port()), properties);
          String version = connection.getMetaData().getDatabaseProductVersion();
          if (version.contains("MariaDB")
              || connection.getMetaData().getDatabaseMajorVersion() < 8) {
            connection.close();
            throw new BadOptionException(
                "Cannot mirror %s: it is %s, whose binlog is not that of MySQL 8.0 or later. Read it with Debezium's connector and --format=debezium."
                    .formatted(url, version.contains("MariaDB") ? "MariaDB" : "MySQL " + version));
          }
          return Sql.execute(
              connection, SETTINGS, "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
        });
  }
}
