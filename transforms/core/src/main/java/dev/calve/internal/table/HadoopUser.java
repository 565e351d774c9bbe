package dev.calve.internal.table;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import org.apache.hadoop.security.UserGroupInformation;

/** Hadoop opens no file for a user who has no name, as is usual in a container. */
final class HadoopUser {
  /** Java's name for a user whom the system does not list. */
  private static final String NAMELESS = "?";

  private HadoopUser() {}

  static synchronized void nameIfNameless() {
    if (NAMELESS.equals(System.getProperty("user.name"))) {
      try {
        // A login from a keytab needs no name, and must stay.
        UserGroupInformation.getLoginUser();
      } catch (IOException nameless) {
        UserGroupInformation.setLoginUser(
            UserGroupInformation.createRemoteUser(
                requireNonNullElse(System.getenv("HADOOP_USER_NAME"), "calve")));
      }
    }
  }
}
