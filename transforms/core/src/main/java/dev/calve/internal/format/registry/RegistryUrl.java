package dev.calve.internal.format.registry;

import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.Secrets;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A registry's URL, with any user and password split off so that errors can show it. */
record RegistryUrl(String url, @Nullable String userInfo) {
  static List<RegistryUrl> parseList(String text) {
    return Arrays.stream(Secrets.expand(text).split(",", -1)).map(RegistryUrl::parse).toList();
  }

  private static RegistryUrl parse(String text) {
    URI uri =
        Http.url(text).filter(parsed -> parsed.getRawQuery() == null).orElseThrow(RegistryUrl::bad);
    String port = uri.getPort() < 0 ? "" : ":" + uri.getPort();
    return new RegistryUrl(
        uri.getScheme() + "://" + uri.getHost() + port + uri.getRawPath().replaceFirst("/+$", ""),
        uri.getUserInfo());
  }

  // The URL is not quoted, because a password cannot be masked in text that does not parse.
  private static BadOptionException bad() {
    return new BadOptionException(
        "Cannot use --schemaRegistryUrl: expected URLs such as https://registry:8081, with commas"
            + " between them, no query and no underscore in the host's name. Percent-encode any"
            + " user and password in them.");
  }

  @Override
  public String toString() {
    return url;
  }
}
