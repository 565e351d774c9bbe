package dev.calve.e2e.expansion;

import java.io.IOException;
import java.util.Map;
import org.apache.beam.model.expansion.v1.ExpansionApi.DiscoverSchemaTransformRequest;
import org.apache.beam.model.expansion.v1.ExpansionApi.ExpansionRequest;
import org.apache.beam.model.expansion.v1.ExpansionApi.ExpansionResponse;
import org.apache.beam.model.expansion.v1.ExpansionApi.SchemaTransformConfig;
import org.apache.beam.model.expansion.v1.ExpansionServiceGrpc;
import org.apache.beam.model.pipeline.v1.ExternalTransforms.ExpansionMethods;
import org.apache.beam.model.pipeline.v1.ExternalTransforms.SchemaTransformPayload;
import org.apache.beam.model.pipeline.v1.RunnerApi;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.RowCoder;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.SchemaTranslation;
import org.apache.beam.sdk.util.CoderUtils;
import org.apache.beam.sdk.util.construction.BeamUrns;
import org.apache.beam.sdk.util.construction.SdkComponents;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.WindowingStrategy;
import org.apache.beam.vendor.grpc.v1p69p0.com.google.protobuf.ByteString;
import org.apache.beam.vendor.grpc.v1p69p0.com.google.protobuf.Struct;
import org.apache.beam.vendor.grpc.v1p69p0.com.google.protobuf.util.JsonFormat;
import org.apache.beam.vendor.grpc.v1p69p0.io.grpc.ManagedChannel;
import org.apache.beam.vendor.grpc.v1p69p0.io.grpc.ManagedChannelBuilder;

/** Asks an expansion service over gRPC, as a pipeline for any runner would. */
final class ExpansionClient implements AutoCloseable {
  private final ManagedChannel channel;
  private final Map<String, SchemaTransformConfig> offered;

  ExpansionClient(String address) {
    channel = ManagedChannelBuilder.forTarget(address).usePlaintext().build();
    offered =
        ExpansionServiceGrpc.newBlockingStub(channel)
            .discoverSchemaTransform(DiscoverSchemaTransformRequest.getDefaultInstance())
            .getSchemaTransformConfigsMap();
  }

  Schema settings(String name) {
    return SchemaTranslation.schemaFromProto(offered.get(urn(name)).getConfigSchema());
  }

  /** {@code options} are the caller's, as JSON's fields with single quotes. */
  ExpansionResponse expand(
      String name, String options, Map<String, Object> settings, PCollection<?>... inputs)
      throws IOException {
    Schema schema = settings(name);
    Row row = Row.withSchema(schema).withFieldValues(settings).build();
    SchemaTransformPayload payload =
        SchemaTransformPayload.newBuilder()
            .setIdentifier(urn(name))
            .setConfigurationSchema(offered.get(urn(name)).getConfigSchema())
            .setConfigurationRow(
                ByteString.copyFrom(CoderUtils.encodeToByteArray(RowCoder.of(schema), row)))
            .build();
    RunnerApi.PTransform.Builder transform =
        RunnerApi.PTransform.newBuilder()
            .setUniqueName(name)
            .setSpec(
                RunnerApi.FunctionSpec.newBuilder()
                    .setUrn(BeamUrns.getUrn(ExpansionMethods.Enum.SCHEMA_TRANSFORM))
                    .setPayload(payload.toByteString()));
    SdkComponents components = SdkComponents.create();
    components.registerEnvironment(RunnerApi.Environment.getDefaultInstance());
    for (PCollection<?> input : inputs) {
      transform.putInputs("input", components.registerPCollection(input));
    }
    Struct.Builder callers = Struct.newBuilder();
    String json = options.replaceAll("'(\\w+)':", "'beam:option:$1:v1':").replace('\'', '"');
    JsonFormat.parser().merge("{" + json + "}", callers);
    return ExpansionServiceGrpc.newBlockingStub(channel)
        .expand(
            ExpansionRequest.newBuilder()
                .setNamespace("calve_")
                .setTransform(transform)
                .setComponents(components.toComponents())
                .setPipelineOptions(callers)
                .build());
  }

  static PCollection<Row> rows(PCollection.IsBounded bounded) {
    return rows(bounded, Schema.FieldType.INT64);
  }

  static PCollection<Row> rows(PCollection.IsBounded bounded, Schema.FieldType id) {
    Schema schema = Schema.builder().addField("id", id).build();
    return PCollection.<Row>createPrimitiveOutputInternal(
            Pipeline.create(), WindowingStrategy.globalDefault(), bounded, RowCoder.of(schema))
        .setName("rows");
  }

  private static String urn(String name) {
    return "beam:schematransform:dev.calve:" + name + ":v1";
  }

  @Override
  public void close() {
    channel.shutdownNow();
  }
}
