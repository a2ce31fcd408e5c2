package dev.holdfast.backup;

import static java.util.Objects.requireNonNullElse;

import dev.holdfast.backup.TargetException.Kind;
import dev.holdfast.commands.backup.TargetAddress;
import dev.holdfast.commands.backup.TargetUrl;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.RetryableException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.urlconnection.ProxyConfiguration;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Object;

/** Objects in a bucket. The server, the region and the credentials are the given ones, never those of the machine. */
final class S3Store implements Store {
    private static final String DEFAULT_REGION = "us-east-1";
    private static final int ATTEMPTS = 4;
    private static final Duration CONNECT = Duration.ofSeconds(5);
    private static final Duration SILENCE = Duration.ofSeconds(30);
    /** A socket's timeout does not cover sending. */
    private static final Duration ATTEMPT = Duration.ofMinutes(5);

    private final TargetUrl url;
    private final String endpoint;
    private final String bucket;
    private final String root;
    private final S3Client client;

    S3Store(TargetAddress address, @Nullable String accessKey, @Nullable String secretKey) {
        url = address.url();
        bucket = url.bucket();
        root = url.path().isEmpty() ? "" : url.path().substring(1) + "/";
        String region = requireNonNullElse(address.region(), DEFAULT_REGION);
        endpoint = requireNonNullElse(
                address.endpoint(),
                "https://s3." + region + ".amazonaws.com" + (region.startsWith("cn-") ? ".cn" : ""));
        client = S3Client.builder()
                .credentialsProvider(credentials(accessKey, secretKey))
                .region(Region.of(region))
                .endpointOverride(URI.create(endpoint))
                .forcePathStyle(address.endpoint() != null)
                .defaultsMode(DefaultsMode.STANDARD)
                .dualstackEnabled(false)
                .fipsEnabled(false)
                .disableS3ExpressSessionAuth(true)
                // Many compatible servers know neither the newer checksums nor bodies in signed chunks.
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .serviceConfiguration(s3 -> s3.chunkedEncodingEnabled(false))
                .httpClientBuilder(UrlConnectionHttpClient.builder()
                        .connectionTimeout(CONNECT)
                        .socketTimeout(SILENCE)
                        .proxyConfiguration(ProxyConfiguration.builder()
                                .useEnvironmentVariablesValues(false)
                                .build()))
                .overrideConfiguration(settings -> settings.defaultProfileFile(
                                ProfileFile.aggregator().build())
                        .apiCallAttemptTimeout(ATTEMPT)
                        .retryStrategy(AwsRetryStrategy.standardRetryStrategy().toBuilder()
                                .maxAttempts(ATTEMPTS)
                                .build()))
                .build();
    }

    private static AwsCredentialsProvider credentials(@Nullable String accessKey, @Nullable String secretKey) {
        String access = requireNonNullElse(accessKey, "").strip();
        String secret = requireNonNullElse(secretKey, "").strip();
        if (access.isEmpty() && secret.isEmpty()) {
            return AnonymousCredentialsProvider.create();
        } else if (!access.matches("[!-~]+") || secret.isEmpty()) {
            throw RefusalCode.INVALID_VALUE.exception(
                    "S3 needs both an access key, which is one word, and a secret key.",
                    "Give both, or neither for a server that asks for none.");
        }
        return StaticCredentialsProvider.create(AwsBasicCredentials.create(access, secret));
    }

    @Override
    public TargetUrl url() {
        return url;
    }

    @Override
    public boolean get(String name, Buffer into) throws IOException {
        try {
            boolean fits = client.getObject(get -> get.bucket(bucket).key(root + name), (response, body) -> {
                try {
                    Long length = response.contentLength();
                    if (length != null) {
                        return into.fill(body, length);
                    }
                    byte[] all = body.readNBytes(Buffer.LIMIT + 1);
                    return into.fill(new ByteArrayInputStream(all), all.length);
                } catch (IOException e) {
                    throw RetryableException.create("The answer broke off", e);
                }
            });
            if (!fits) {
                throw TargetException.damaged(url, name, "is too large");
            }
            return true;
        } catch (SdkException | UncheckedIOException e) {
            if (e instanceof S3Exception answer && code(answer).equals("NoSuchKey")) {
                return false;
            }
            throw failure("read", name, e);
        }
    }

    @Override
    public void put(String name, Buffer bytes) throws IOException {
        try {
            client.putObject(put -> put.bucket(bucket).key(root + name), body(bytes));
        } catch (SdkException | UncheckedIOException e) {
            throw failure("write", name, e);
        }
    }

    @Override
    public void putIfAbsent(String name, Buffer bytes) throws IOException {
        // Some servers ignore the condition.
        if (get(name, new Buffer())) {
            return;
        }
        try {
            client.putObject(put -> put.bucket(bucket).key(root + name).ifNoneMatch("*"), body(bytes));
        } catch (SdkException | UncheckedIOException e) {
            int status = e instanceof S3Exception answer ? answer.statusCode() : 0;
            if (status == 501) {
                put(name, bytes);
            } else if (status != 412) {
                throw failure("write", name, e);
            }
        }
    }

    private static RequestBody body(Buffer bytes) {
        return RequestBody.fromContentProvider(
                () -> new ByteArrayInputStream(bytes.array(), 0, bytes.length()),
                bytes.length(),
                "application/octet-stream");
    }

    @Override
    public void delete(String name) throws IOException {
        try {
            client.deleteObject(delete -> delete.bucket(bucket).key(root + name));
        } catch (SdkException | UncheckedIOException e) {
            if (!(e instanceof S3Exception answer && code(answer).equals("NoSuchKey"))) {
                throw failure("delete", name, e);
            }
        }
    }

    @Override
    public void list(String prefix, Consumer<Entry> each) throws IOException {
        try {
            for (ListObjectsV2Response page :
                    client.listObjectsV2Paginator(list -> list.bucket(bucket).prefix(root + prefix))) {
                for (S3Object object : page.contents()) {
                    if (!object.key().endsWith("/")) {
                        each.accept(
                                new Entry(object.key().substring(root.length()), object.size(), object.lastModified()));
                    }
                }
                // A clean-up would take what a short listing leaves out for dead.
                if (Boolean.TRUE.equals(page.isTruncated())
                        && requireNonNullElse(page.nextContinuationToken(), "").isEmpty()) {
                    throw new TargetException(
                            Kind.REFUSED,
                            "The server of the target " + url + " cut the listing of " + prefix
                                    + " short. It must support ListObjectsV2.");
                }
            }
        } catch (SdkException | UncheckedIOException e) {
            throw failure("list", prefix, e);
        }
    }

    @Override
    public void close() {
        client.close();
    }

    /** A server's own words may repeat the request with its access key, so only its code is passed on. */
    private IOException failure(String verb, String name, RuntimeException error) {
        if (Thread.currentThread().isInterrupted()) {
            return new InterruptedIOException();
        }
        String cannot = "Cannot " + verb + " " + name + " in the target " + url;
        if (!(error instanceof S3Exception answer)) {
            Throwable cause = error;
            while (cause.getCause() != null) {
                cause = cause.getCause();
            }
            String why = cause instanceof UnknownHostException
                    ? "Its name is unknown"
                    : requireNonNullElse(cause.getMessage(), cause.toString());
            return new TargetException(
                    Kind.UNREACHABLE, cannot + ", because " + endpoint + " cannot be reached: " + why + ".");
        }
        int status = answer.statusCode();
        String code = code(answer);
        String said = endpoint + " answered " + (status + " " + code).strip() + ".";
        if (status == 507 || code.matches(".*(Quota|StorageFull|InsufficientStorage|InsufficientCapacity).*")) {
            return new TargetException(Kind.FULL, cannot + ", which is full: " + said);
        } else if (status == 404) {
            return new TargetException(Kind.ABSENT, cannot + ", because there is no bucket " + bucket + ": " + said);
        } else if (status >= 500 || status == 408 || status == 409 || status == 429 || code.equals("RequestTimeout")) {
            return new TargetException(Kind.UNREACHABLE, cannot + ": " + said);
        }
        String advice = answer.awsErrorDetails()
                .sdkHttpResponse()
                .firstMatchingHeader("x-amz-bucket-region")
                .filter(region -> status != 403)
                .map(region -> " The bucket's region is " + Refusal.quote(region) + ".")
                .orElse(" Check the access key, the secret key, their permissions and the region.");
        return new TargetException(Kind.REFUSED, cannot + ": " + said + advice);
    }

    private static String code(S3Exception answer) {
        String code = answer.awsErrorDetails() == null
                ? null
                : answer.awsErrorDetails().errorCode();
        return code != null && code.matches("[\\w.]{1,64}") ? code : "";
    }
}
