package dev.calve.internal.format.registry;

import static dev.calve.internal.format.registry.RegistryProperties.CLUSTER;
import static dev.calve.internal.format.registry.RegistryProperties.POOL;
import static dev.calve.internal.format.registry.RegistryProperties.TOKEN;
import static dev.calve.internal.format.registry.RegistryProperties.USER_INFO;

import java.io.IOException;
import java.net.http.HttpRequest;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The headers that authenticate requests to the registry. */
final class Credentials {
  private final Map<String, String> headers = new HashMap<>();
  private final @Nullable OAuthTokens tokens;

  Credentials(RegistryProperties properties, List<RegistryUrl> endpoints, Http http) {
    boolean oauth =
        Stream.of(
                RegistryProperties.ISSUER,
                RegistryProperties.CLIENT_ID,
                RegistryProperties.CLIENT_SECRET,
                RegistryProperties.SCOPE)
            .anyMatch(properties::has);
    boolean inUrl = endpoints.stream().anyMatch(endpoint -> endpoint.userInfo() != null);
    List<Boolean> given = List.of(oauth, inUrl, properties.has(USER_INFO), properties.has(TOKEN));
    if (Collections.frequency(given, true) > 1) {
      throw RegistryProperties.bad(
          "give only one of a user in the URL, %s, %s and an OAuth client."
              .formatted(USER_INFO, TOKEN));
    }
    tokens = oauth ? new OAuthTokens(properties, http) : null;
    if (properties.has(USER_INFO)) {
      if (!properties.require(USER_INFO).contains(":")) {
        throw RegistryProperties.bad("'" + USER_INFO + "' must be USER:PASSWORD.");
      }
      headers.put("Authorization", Http.basic(properties.require(USER_INFO)));
    }
    if (properties.has(TOKEN)) {
      headers.put("Authorization", "Bearer " + properties.header(TOKEN));
    }
    if (properties.has(CLUSTER)) {
      headers.put("target-sr-cluster", properties.header(CLUSTER));
    }
    if (properties.has(POOL)) {
      headers.put("Confluent-Identity-Pool-Id", properties.header(POOL));
    }
  }

  void addTo(HttpRequest.Builder request, RegistryUrl endpoint) throws IOException {
    headers.forEach(request::header);
    if (tokens != null) {
      request.header("Authorization", "Bearer " + tokens.current());
    } else if (endpoint.userInfo() != null) {
      request.header("Authorization", Http.basic(endpoint.userInfo()));
    }
  }

  /** Drops a token that the registry refused, and returns whether a new one can be fetched. */
  boolean renew() {
    if (tokens != null) {
      tokens.forget();
    }
    return tokens != null;
  }
}
