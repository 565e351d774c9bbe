package dev.calve.internal.format.registry;

import com.fasterxml.jackson.databind.JsonNode;
import dev.calve.internal.config.BadOptionException;
import dev.calve.internal.config.RefusedException;
import dev.calve.internal.config.Retry;
import dev.calve.internal.format.binary.UnusableSchemaException;
import dev.calve.internal.schema.convert.BadRecord;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/**
 * Fetches schemas, and waits out the registry's outages. A record is rejected only if the registry
 * itself answers that it lacks the schema. Not thread-safe.
 */
public final class SchemaRegistry {
  private static final Duration SHORTEST_TIMEOUT = Duration.ofSeconds(1);
  private static final Duration LONGEST_TIMEOUT = Duration.ofSeconds(20);
  private static final int MAX_REFERENCE_DEPTH = 32;
  private static final int MAX_REFERENCES = 1_000;
  private static final int NOT_IMPLEMENTED = 501;
  private static final int MAX_REFERENCE_CHARACTERS = 16 << 20;

  /** Confluent's codes for a subject, a version and a schema that do not exist. */
  private static final Set<Integer> NOT_FOUND = Set.of(40401, 40402, 40403);

  /** What a request is for, which decides how an unexpected answer is handled. */
  private enum Request {
    CHECK,
    SCHEMA,
    LIST
  }

  private final List<RegistryUrl> endpoints;
  private final Http http;
  private final Credentials credentials;
  private final Duration patience;

  /** The index of the endpoint that answered last. */
  private int current;

  /** Checks the settings, but sends nothing yet. */
  public SchemaRegistry(String urls, Map<String, String> properties, Duration patience) {
    RegistryProperties expanded = new RegistryProperties(properties);
    Duration timeout =
        ObjectUtils.max(SHORTEST_TIMEOUT, ObjectUtils.min(patience, LONGEST_TIMEOUT));
    this.endpoints = RegistryUrl.parseList(urls);
    this.http = new Http(Tls.context(expanded), timeout);
    this.credentials = new Credentials(expanded, endpoints, http);
    this.patience = patience;
  }

  /** Fails unless a registry answers and takes the credentials. */
  public void check() {
    // The same request as for a record, so it needs no right that the job does not need.
    get("reach the schema registry", "/schemas/ids/" + Integer.MAX_VALUE, Request.CHECK);
  }

  /**
   * Throws {@link UnusableSchemaException} if the registry lacks the schema or a part of it.
   *
   * @param subject picks the registry's context that has the id under this subject, if any has
   */
  RegisteredSchema fetch(int id, @Nullable String subject) {
    String action = "fetch schema " + id + " from the registry";
    String path = "/schemas/ids/" + id;
    String query = subject == null ? "" : "?subject=" + Http.escape(subject);
    // No registry issues negative ids, and some answer them with an error that looks like an
    // outage.
    Optional<JsonNode> found =
        id < 0 ? Optional.empty() : get(action, path + query, Request.SCHEMA);
    if (found.isEmpty() && id >= 0 && subject != null) {
      // Producers may name subjects otherwise, and some registries then deny having the id.
      return fetch(id, null);
    }
    JsonNode schema =
        found.orElseThrow(
            () ->
                new UnusableSchemaException(
                    "there is none by that id. Check that --schemaRegistryUrl is the producer's"
                        + " registry"));
    String owner = schema.path("subject").asText();
    boolean isUnderSubject = Subjects.withoutContext(owner).equals(subject);
    if (!isUnderSubject && hasContexts()) {
      // Older registries do not name the schema's subject, and newer ones name only one of them.
      List<String> owners =
          subject == null ? List.of() : list(action, path + "/subjects" + query + "&deleted=true");
      owner = owners.isEmpty() ? owner : owners.get(0);
      if (owners.stream().map(Subjects::withoutContext).noneMatch(name -> name.equals(subject))) {
        requireSameInAllContexts(action, path, schema);
      }
    }
    Map<String, String> references = new LinkedHashMap<>();
    resolve(schema, owner, references, 0);
    return new RegisteredSchema(
        schema.path("schemaType").asText("AVRO"), schema.path("schema").asText(), references);
  }

  /** False if the URL names a context, since the registry then uses no other. */
  private boolean hasContexts() {
    return !endpoints.get(current).url().contains("/contexts/") && contexts().size() > 1;
  }

  private List<String> contexts() {
    return list("list the registry's contexts", "/contexts");
  }

  private void requireSameInAllContexts(String action, String path, JsonNode schema) {
    for (String context : contexts()) {
      String query = "?subject=" + Http.escape(":" + context + ":");
      if (get(action, path + query, Request.SCHEMA)
          .filter(other -> !other.path("schema").equals(schema.path("schema")))
          .isPresent()) {
        throw new UnusableSchemaException(
            "the context %s has another by that id, and no subject named after the topic tells them apart. End --schemaRegistryUrl in '/contexts/%s', or for the default context in '/contexts/:.:'"
                .formatted(BadRecord.quote(context), context));
      }
    }
  }

  /** Empty if the registry does not know the request, or does not allow it. */
  private List<String> list(String action, String path) {
    List<String> names = new ArrayList<>();
    get(action, path, Request.LIST).ifPresent(all -> all.forEach(name -> names.add(name.asText())));
    return names;
  }

  private void resolve(JsonNode schema, String owner, Map<String, String> resolved, int depth) {
    for (JsonNode reference : schema.path("references")) {
      String name = reference.path("name").asText();
      if (resolved.containsKey(name)) {
        continue;
      }
      if (depth >= MAX_REFERENCE_DEPTH
          || resolved.size() >= MAX_REFERENCES
          || resolved.values().stream().mapToLong(String::length).sum()
              > MAX_REFERENCE_CHARACTERS) {
        throw new UnusableSchemaException("its references are circular, too deep or too large");
      }
      String subject = Subjects.ofReference(reference.path("subject").asText(), owner);
      int version = reference.path("version").asInt();
      String what = "version " + version + " of the subject " + BadRecord.quote(subject);
      // Records outlive a soft delete of their schema.
      String path = "/subjects/" + Http.escape(subject) + "/versions/" + version + "?deleted=true";
      JsonNode referenced =
          get("fetch " + what + " from the registry", path, Request.SCHEMA)
              .orElseThrow(
                  () ->
                      new UnusableSchemaException(
                          "it refers to " + what + ", which the registry lacks"));
      resolve(referenced, subject, resolved, depth + 1);
      resolved.put(name, referenced.path("schema").asText());
    }
  }

  private Optional<JsonNode> get(String action, String path, Request request) {
    return Retry.run(
        action,
        patience,
        () -> {
          List<String> failures = new ArrayList<>();
          for (int i = 0; i < endpoints.size(); i++, current = (current + 1) % endpoints.size()) {
            try {
              return ask(endpoints.get(current), path, request);
            } catch (IOException e) {
              failures.add(e.getMessage());
            }
          }
          throw new UncheckedIOException(new IOException(String.join("; ", failures) + "."));
        });
  }

  private Optional<JsonNode> ask(RegistryUrl endpoint, String path, Request request)
      throws IOException {
    Http.Answer answer = send(endpoint, path);
    if (answer.status() == 401 && credentials.renew()) {
      answer = send(endpoint, path);
    }
    if (request == Request.LIST && (!answer.isOutage() || answer.status() == NOT_IMPLEMENTED)) {
      return Optional.of(answer.body()).filter(JsonNode::isArray);
    }
    if (answer.status() == 200 && answer.body().path("schema").isTextual()) {
      return Optional.of(answer.body());
    }
    if (answer.status() == 404 && NOT_FOUND.contains(answer.body().path("error_code").asInt())) {
      return Optional.empty();
    }
    String outcome = endpoint + " answered HTTP " + answer.status();
    if (answer.status() == 401 || answer.status() == 403) {
      throw new RefusedException(
          "Cannot read from the schema registry: %s. Give credentials that may read schemas in --schemaRegistryProperties, such as %s or %s."
              .formatted(outcome, RegistryProperties.USER_INFO, RegistryProperties.TOKEN));
    }
    if (answer.isOutage()) {
      throw new IOException(outcome);
    }
    String unexpected =
        outcome
            + ", not as a schema registry does. Give the URL under which /schemas/ids lies, with no"
            + " redirect (for Apicurio it ends in /apis/ccompat/v6 or v7)";
    if (request == Request.CHECK) {
      throw new BadOptionException("Cannot use --schemaRegistryUrl: " + unexpected + ".");
    }
    // The URL was right at the launch, so this is likely a proxy whose registry is down.
    throw new IOException(unexpected);
  }

  private Http.Answer send(RegistryUrl endpoint, String path) throws IOException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(endpoint.url() + path))
            .header("Accept", "application/vnd.schemaregistry.v1+json, application/json");
    credentials.addTo(request, endpoint);
    return http.send(endpoint.url(), request);
  }
}
