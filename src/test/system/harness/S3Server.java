package system.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.urlconnection.ProxyConfiguration;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** SeaweedFS on loopback, with its telemetry off. It has a sandbox of its own, so it outlives any cluster. */
public final class S3Server implements AutoCloseable {
    /** May only read and list. Its secret key is the same. */
    public static final String READER = "holdfast-test-reader";

    private static final String ACCESS_KEY = "holdfast-test-access";
    private static final String SECRET_KEY = "holdfast-test-secret-4f1c9a";

    private final List<String> command = new ArrayList<>(List.of(CondaTools.find("weed"), "server"));
    private final Sandbox sandbox = new Sandbox();
    private final int port = Ports.free();
    private final AtomicInteger buckets = new AtomicInteger();
    /** No flag moves these into the sandbox. */
    private final List<Path> sockets = new ArrayList<>();

    private final S3Client client;
    private Program program;

    /** Returns when it takes objects. */
    public S3Server() {
        Path root = sandbox.root();
        Unchecked.run(() -> Files.writeString(root.resolve("s3.json"), """
                {"identities": [
                  {"name": "admin", "credentials": [{"accessKey": "%1$s", "secretKey": "%3$s"}], "actions": ["Admin", "Read", "List", "Write"]},
                  {"name": "reader", "credentials": [{"accessKey": "%2$s", "secretKey": "%3$s"}], "actions": ["Read", "List"]}]}
                """.formatted(ACCESS_KEY, READER, SECRET_KEY)));
        command.addAll(List.of(
                "-dir=" + root,
                "-ip=" + Ports.LOOPBACK,
                "-ip.bind=" + Ports.LOOPBACK,
                "-master.telemetry=false",
                "-master.peers=none",
                "-volume.max=1000",
                "-volume.minFreeSpace=0",
                "-filer.localSocket=" + root.resolve("filer.sock"),
                "-s3",
                "-s3.config=" + root.resolve("s3.json"),
                "-s3.localSocket=" + root.resolve("s3.sock"),
                "-s3.port=" + port,
                "-s3.port.iceberg=0"));
        for (String part : List.of("master", "volume", "filer")) {
            command.add("-" + part + ".port=" + Ports.free());
        }
        for (String part : List.of("master", "volume", "filer", "s3")) {
            int grpc = Ports.free();
            command.add("-" + part + ".port.grpc=" + grpc);
            sockets.add(Path.of("/tmp/seaweedfs-" + part + "-grpc-" + grpc + ".sock"));
        }
        client = S3Client.builder()
                .endpointOverride(URI.create(endpoint()))
                .forcePathStyle(true)
                .region(Region.US_EAST_1)
                .credentialsProvider(
                        StaticCredentialsProvider.create(AwsBasicCredentials.create(ACCESS_KEY, SECRET_KEY)))
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .httpClientBuilder(UrlConnectionHttpClient.builder()
                        .proxyConfiguration(ProxyConfiguration.builder()
                                .useEnvironmentVariablesValues(false)
                                .build()))
                .build();
        start();
    }

    public String endpoint() {
        return "http://" + Ports.LOOPBACK + ":" + port;
    }

    public String accessKey() {
        return ACCESS_KEY;
    }

    public String secretKey() {
        return SECRET_KEY;
    }

    /** The credentials, as the command line takes them. */
    public Map<String, String> environment() {
        return Map.of("AWS_ACCESS_KEY_ID", ACCESS_KEY, "AWS_SECRET_ACCESS_KEY", SECRET_KEY);
    }

    /** For looking at objects, and for damaging them. */
    public S3Client client() {
        return client;
    }

    /** Returns its name. */
    public String newBucket() {
        String name = "bucket-" + buckets.incrementAndGet();
        client.createBucket(create -> create.bucket(name));
        return name;
    }

    /** With their sizes. */
    public Map<String, Long> objects(String bucket) {
        Map<String, Long> sizes = new TreeMap<>();
        client.listObjectsV2Paginator(list -> list.bucket(bucket))
                .contents()
                .forEach(object -> sizes.put(object.key(), object.size()));
        return sizes;
    }

    /** On the same port and with the same objects as before. */
    public void start() {
        // By default a bucket gets seven volumes, and all but the first wait for the master to settle.
        program = sandbox.startService("seaweedfs", command, Map.of("WEED_MASTER_VOLUME_GROWTH_COPY_1", "1"));
        Await.until("SeaweedFS to take an object", () -> {
            program.requireAlive();
            try {
                if (client.listBuckets().buckets().isEmpty()) {
                    client.createBucket(create -> create.bucket("ready"));
                }
                client.putObject(put -> put.bucket("ready").key("probe"), RequestBody.fromString("probe"));
                return true;
            } catch (SdkException e) {
                throw new UncheckedIOException(new IOException(e));
            }
        });
    }

    /** Kills it. */
    public void stop() {
        program.kill();
    }

    public void restart() {
        stop();
        start();
    }

    @Override
    public void close() {
        client.close();
        sandbox.close();
        sockets.forEach(FileTree::delete);
    }
}
