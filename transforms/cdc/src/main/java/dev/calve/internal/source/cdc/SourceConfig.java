package dev.calve.internal.source.cdc;

import static java.util.Objects.requireNonNullElse;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.OptionalModule;
import dev.calve.internal.source.cdc.database.Database;
import dev.calve.internal.source.cdc.database.SourceUrl;
import dev.calve.internal.source.cdc.mysql.MySql;
import dev.calve.internal.source.cdc.postgres.Postgres;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** What the user says of the database. Placeholders for secrets are still unexpanded. */
public record SourceConfig(
    String url,
    TableFilter tables,
    @Nullable String slot,
    @Nullable String publication,
    SourceProperties properties)
    implements Serializable {
  /**
   * Replication commands take these names unquoted, and the slot of {@code verify} adds to the
   * length.
   */
  public static String checkName(String option, String name) {
    if (!name.matches("[a-z_][a-z0-9_]{0,47}")) {
      throw new BadOptionException(
          "Cannot use --%s=%s: expected up to 48 lower-case letters, digits and underscores, with no digit first."
              .formatted(option, name));
    }
    return name;
  }

  Database database() {
    SourceUrl address = SourceUrl.parse(url).with(properties.ofDriver());
    if (address.isPostgres()) {
      String slotName = requireNonNullElse(slot, "calve");
      return new Postgres(address, slotName, requireNonNullElse(publication, slotName));
    }
    if (slot != null || publication != null) {
      throw new BadOptionException(
          "Cannot use --slotName or --publicationName with MySQL, which has neither. Leave them"
              + " out.");
    }
    if (!OptionalModule.hasClass("com.mysql.cj.jdbc.Driver")) {
      throw new BadOptionException(
          "Cannot read MySQL: add com.mysql:mysql-connector-j to the class path.");
    }
    return new MySql(address);
  }

  @Override
  public String toString() {
    return "the tables " + tables.patterns();
  }
}
