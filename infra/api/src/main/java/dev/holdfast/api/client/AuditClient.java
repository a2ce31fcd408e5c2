package dev.holdfast.api.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.api.audit.DigestInfo;
import dev.holdfast.api.audit.JobReport;
import dev.holdfast.api.audit.ReplayRequest;
import dev.holdfast.api.audit.VerifyRequest;
import dev.holdfast.api.http.EventInfo;
import dev.holdfast.api.http.Page;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The routes under {@code /v1/audit}, and the search of events. Failures are as in {@link HoldfastClient}. In a query, null leaves a parameter out. */
public final class AuditClient {
    /** A question about the past may have to replay the log up to there. */
    private static final Duration REPLAY = Duration.ofMinutes(10);

    private final Http http;

    AuditClient(Http http) {
        this.http = http;
    }

    /** One page, oldest first. */
    public Page<EventInfo> events(Map<String, ? extends @Nullable Object> query) {
        return Answers.page(
                http.call("GET", Http.url("/v1/events", query), null, Map.of(), Duration.ZERO), EventInfo.class);
    }

    /** The answer's type is the caller's to name, as it belongs with the folds. */
    public <T> T why(String name, Map<String, ? extends @Nullable Object> query, Class<T> answer) {
        return http.get(Http.url("/v1/audit/why/" + URLEncoder.encode(name, UTF_8), query), REPLAY, answer);
    }

    public <T> T state(Map<String, ? extends @Nullable Object> query, Class<T> answer) {
        return http.get(Http.url("/v1/audit/state", query), REPLAY, answer);
    }

    public DigestInfo digest() {
        return http.get("/v1/audit/digest", Duration.ZERO, DigestInfo.class);
    }

    /** The caller closes it. */
    public InputStream export() {
        return http.open("GET", "/v1/audit/export", null);
    }

    public JobReport replay(ReplayRequest request, Consumer<JobReport> progress) {
        return follow("/v1/audit/replay", request, progress);
    }

    public JobReport verify(VerifyRequest request, Consumer<JobReport> progress) {
        return follow("/v1/audit/verify", request, progress);
    }

    private JobReport follow(String path, Object request, Consumer<JobReport> progress) {
        try (BufferedReader lines =
                new BufferedReader(new InputStreamReader(http.open("POST", path, request), UTF_8))) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                JobReport report = Answers.read(line.getBytes(UTF_8), JobReport.class);
                if (report.problem() != null) {
                    throw new ProblemException(report.problem());
                } else if (report.phase() == JobReport.Phase.DONE) {
                    return report;
                }
                progress.accept(report);
            }
            throw new IOException("The answer to " + path + " ended early");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
