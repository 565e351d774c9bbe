package dev.calve.e2e.runners;

import static dev.calve.testing.Exec.args;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.calve.testing.CheckoutCopy;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The images that {@code ./package flex} has pushed to a real registry, found through the specs
 * that it wrote.
 */
final class FlexImages {
  /** What Dataflow's launcher would start. */
  record Image(String mainClass, String classPath) {}

  private final Map<String, Image> byTemplate = new HashMap<>();
  private final Path folder;

  FlexImages(Path folder) {
    this.folder = folder;
  }

  private void publish(String wanted, String connectors) throws Exception {
    try (FakeDataflow google = new FakeDataflow();
        ImageRegistry registry = new ImageRegistry(folder)) {
      Map<String, String> environment = new HashMap<>(google.forGcloud(folder));
      environment.put("CALVE_WITH", connectors);
      List<String> arguments =
          args("flex", registry.repository(), "gs://specs/calve", wanted, registry.jibFlags());
      CheckoutCopy.get().runPackage(environment, arguments.toArray(String[]::new));
      for (Map.Entry<String, ByteArrayOutputStream> upload : google.uploads.entrySet()) {
        JsonNode spec = new ObjectMapper().readTree(upload.getValue().toByteArray());
        String template = spec.at("/metadata/name").asText().replace("calve-", "");
        assertThat(upload.getKey()).isEqualTo("specs/calve/" + template + ".json");
        byTemplate.put(
            template,
            launched(registry.pull(spec.get("image").asText(), folder.resolve(template))));
      }
    }
  }

  /** Builds the image on first use. That takes a minute, so Kafka's also serves cdc and pubsub. */
  Image of(String template) throws Exception {
    if (!byTemplate.containsKey(template)) {
      publish(template, template.startsWith("kafka") ? "cdc,pubsub" : "");
    }
    assertThat(byTemplate).containsKey(template);
    return byTemplate.get(template);
  }

  /** A template's main class, on the class path of one of two images. */
  Image toRun(String template) throws Exception {
    String source = template.substring(0, template.indexOf('-'));
    Image image =
        of(List.of("files", "iceberg").contains(source) ? "files-to-iceberg" : "kafka-to-iceberg");
    String name = Character.toUpperCase(source.charAt(0)) + source.substring(1);
    return new Image(
        image.mainClass.replaceAll("(Files|Kafka)(?=ToIceberg)", name), image.classPath);
  }

  private static Image launched(ImageRegistry.Unpacked image) {
    Map<String, String> variables = image.environment();
    return new Image(
        variables.get("FLEX_TEMPLATE_JAVA_MAIN_CLASS"),
        image.root() + variables.get("FLEX_TEMPLATE_JAVA_CLASSPATH"));
  }
}
