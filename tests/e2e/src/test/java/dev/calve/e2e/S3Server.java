package dev.calve.e2e;

import dev.calve.internal.fixtures.Daemon;
import dev.calve.internal.fixtures.Programs;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Object;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.model.Credentials;

/** A real MinIO on the loopback interface. */
final class S3Server implements AutoCloseable {
  static final String REGION = "us-east-1";
  static final String ACCESS_KEY = "made-up-user";
  static final String SECRET_KEY = "made-up-secret";

  /** The name of the one key in its KMS. */
  static final String KMS_KEY = "lake-key";

  final int port = Programs.freePort();
  final String endpoint = "http://127.0.0.1:" + port;
  final S3Client client = connect(S3Client.builder().forcePathStyle(true));

  private final StsClient tokens = connect(StsClient.builder());
  private final Path folder;
  private final Daemon process;

  S3Server(Path folder) throws IOException {
    this.folder = folder;
    process =
        new Daemon(
            folder.resolve("log.txt"),
            Map.of(
                "HOME",
                folder.toString(),
                "MINIO_ROOT_USER",
                ACCESS_KEY,
                "MINIO_ROOT_PASSWORD",
                SECRET_KEY,
                "MINIO_KMS_SECRET_KEY",
                KMS_KEY + ":" + Base64.getEncoder().encodeToString(new byte[32]),
                "MINIO_BROWSER",
                "off",
                "MINIO_UPDATE",
                "off"),
            List.of(
                Programs.find("minio", "minio"),
                "server",
                "--address=127.0.0.1:" + port,
                "--certs-dir=" + folder.resolve("certs"),
                folder.resolve("data").toString()));
    process.awaitReady(() -> client.listBuckets() != null);
  }

  /** Iceberg's properties for a store at this address, without credentials. */
  static Map<String, String> address(String endpoint) {
    return Map.of("s3.endpoint", endpoint, "s3.path-style-access", "true", "client.region", REGION);
  }

  /** Catalog properties that keep tables in a bucket, with full access. */
  Map<String, String> warehouse(String bucket) {
    Map<String, String> all = new HashMap<>(address(endpoint));
    all.put("warehouse", "s3://" + bucket + "/warehouse");
    all.put("io-impl", "org.apache.iceberg.aws.s3.S3FileIO");
    all.put("s3.access-key-id", ACCESS_KEY);
    all.put("s3.secret-access-key", SECRET_KEY);
    return all;
  }

  /** For a process that is to use this server, and nothing that its user has set up for AWS. */
  Map<String, String> environment(String secretKey) {
    return Map.of(
        "CALVE_WITH", "aws",
        "AWS_ENDPOINT_URL", endpoint,
        "AWS_ENDPOINT_URL_S3", endpoint,
        "AWS_REGION", REGION,
        "AWS_ACCESS_KEY_ID", ACCESS_KEY,
        "AWS_SECRET_ACCESS_KEY", secretKey,
        "AWS_SESSION_TOKEN", "",
        "AWS_CONFIG_FILE", folder.resolve("none").toString(),
        "AWS_SHARED_CREDENTIALS_FILE", folder.resolve("none").toString());
  }

  String newBucket() {
    String name = "b-" + UUID.randomUUID();
    client.createBucket(request -> request.bucket(name));
    return name;
  }

  void put(String bucket, String key, byte[] content) {
    put(bucket, key, content, Instant.now());
  }

  /** MinIO lets a client say when an object was written, for the sake of replication. */
  void put(String bucket, String key, byte[] content, Instant writtenAt) {
    String time = writtenAt.truncatedTo(ChronoUnit.MILLIS).toString();
    client.putObject(
        request ->
            request
                .bucket(bucket)
                .key(key)
                .overrideConfiguration(more -> more.putHeader("X-Minio-Source-Mtime", time)),
        RequestBody.fromBytes(content));
  }

  List<String> keys(String bucket, String prefix) {
    return client
        .listObjectsV2Paginator(request -> request.bucket(bucket).prefix(prefix))
        .contents()
        .stream()
        .map(S3Object::key)
        .toList();
  }

  /** From its token service. They last for an hour, unless a {@link S3Gate} ends them. */
  Credentials temporaryCredentials() {
    return tokens
        .assumeRole(role -> role.roleArn("arn:minio:iam:::role/any").roleSessionName("calve"))
        .credentials();
  }

  @Override
  public void close() {
    client.close();
    tokens.close();
    process.close();
  }

  private <T> T connect(AwsClientBuilder<?, T> builder) {
    builder.endpointOverride(URI.create(endpoint));
    builder.region(Region.of(REGION));
    builder.credentialsProvider(
        StaticCredentialsProvider.create(AwsBasicCredentials.create(ACCESS_KEY, SECRET_KEY)));
    return builder.build();
  }
}
