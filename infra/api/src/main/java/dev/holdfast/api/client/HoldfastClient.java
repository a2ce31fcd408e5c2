package dev.holdfast.api.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.api.feed.RepublishRequest;
import dev.holdfast.api.feed.Republished;
import dev.holdfast.api.http.AttachRequest;
import dev.holdfast.api.http.ChangeResult;
import dev.holdfast.api.http.ConsolePass;
import dev.holdfast.api.http.DetachRequest;
import dev.holdfast.api.http.EventInfo;
import dev.holdfast.api.http.ExpandRequest;
import dev.holdfast.api.http.JoinToken;
import dev.holdfast.api.http.NodeInfo;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.Page;
import dev.holdfast.api.http.SalvageRequest;
import dev.holdfast.api.http.ScrubRequest;
import dev.holdfast.api.recovery.ExportPart;
import dev.holdfast.api.recovery.RecoverRequest;
import dev.holdfast.api.recovery.RecoveryPlan;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.cluster.SettingsPatch;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.VolumeRequest;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The HTTP API. A change returns its operation in whatever state it has reached, so callers check {@code state()}. A
 * refusal is a {@link ProblemException}, and no answer an {@link UncheckedIOException}.
 */
public final class HoldfastClient {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private final Http http;
    private final boolean failsOver;

    public HoldfastClient(URI server, String token) {
        this(Servers.of(server), token);
    }

    public HoldfastClient(Servers servers, String token) {
        this.http = new Http(servers, token, TIMEOUT);
        this.failsOver = servers.urls().size() > 1;
    }

    public OperationInfo createVolume(VolumeName name, VolumeRequest request, ChangeOptions options) {
        return change("PUT", "/v1/volumes/" + name, request, options);
    }

    public OperationInfo updateVolume(VolumeName name, VolumeRequest request, ChangeOptions options) {
        return change("PATCH", "/v1/volumes/" + name, request, options);
    }

    public OperationInfo deleteVolume(VolumeName name, ChangeOptions options) {
        return change("DELETE", "/v1/volumes/" + name, null, options);
    }

    public OperationInfo attach(VolumeName name, AttachRequest request, ChangeOptions options) {
        return change("POST", "/v1/volumes/" + name + "/attach", request, options);
    }

    public OperationInfo detach(VolumeName name, DetachRequest request, ChangeOptions options) {
        return change("POST", "/v1/volumes/" + name + "/detach", request, options);
    }

    public OperationInfo removeReplica(VolumeName name, ReplicaId replica, ChangeOptions options) {
        return change("DELETE", "/v1/volumes/" + name + "/replicas/" + replica, null, options);
    }

    public OperationInfo salvage(VolumeName name, SalvageRequest request, ChangeOptions options) {
        return change("POST", "/v1/volumes/" + name + "/salvage", request, options);
    }

    public OperationInfo scrub(VolumeName name, ScrubRequest request, ChangeOptions options) {
        return change("POST", "/v1/volumes/" + name + "/scrub", request, options);
    }

    public OperationInfo changeSettings(SettingsPatch patch, ChangeOptions options) {
        return change("PATCH", "/v1/settings", patch, options);
    }

    /** Returns the operation that was cancelled. */
    public OperationInfo cancel(OperationId id, ChangeOptions options) {
        return change("POST", "/v1/operations/" + id + "/cancel", null, options);
    }

    public VolumeInfo volume(VolumeName name) {
        return get("/v1/volumes/" + name, VolumeInfo.class);
    }

    public Optional<VolumeInfo> findVolume(VolumeName name) {
        return unlessVolumeIsGone(() -> volume(name));
    }

    public List<VolumeInfo> volumes() {
        return all("/v1/volumes", new TreeMap<>(), VolumeInfo.class);
    }

    public List<VolumeInfo> attachedVolumes() {
        return all("/v1/volumes", new TreeMap<>(Map.of("state", "attached")), VolumeInfo.class);
    }

    public NodeInfo node(NodeName name) {
        return get("/v1/nodes/" + name, NodeInfo.class);
    }

    public List<NodeInfo> nodes() {
        return all("/v1/nodes", new TreeMap<>(), NodeInfo.class);
    }

    public Settings settings() {
        return get("/v1/settings", Settings.class);
    }

    /** Waits up to {@code wait} for the operation to end. */
    public OperationInfo operation(OperationId id, Duration wait) {
        return http.get(waiting("/v1/operations/" + id, wait), wait, OperationInfo.class);
    }

    /** Oldest first. */
    public List<OperationInfo> operations(@Nullable VolumeName volume) {
        return all("/v1/operations", filter(volume), OperationInfo.class);
    }

    /** One page of the events after a position, oldest first. */
    public Page<EventInfo> events(@Nullable VolumeName volume, long after) {
        Map<String, String> query = filter(volume);
        query.put("after", Long.toString(after));
        return page("/v1/events", query, EventInfo.class);
    }

    public List<EventInfo> events(@Nullable VolumeName volume) {
        return all("/v1/events", filter(volume), EventInfo.class);
    }

    /** Only {@code from}, {@code topic} and {@code without} count. The server reads the whole history first. */
    public RecoveryPlan recoveryPlan(RecoverRequest request) {
        List<NodeName> without = Objects.requireNonNullElse(request.without(), List.of());
        Map<String, @Nullable String> query = new TreeMap<>();
        query.put("from", request.from() == null ? null : TypeNames.spell(request.from()));
        query.put("topic", request.topic());
        String names = without.stream().map(NodeName::value).collect(Collectors.joining(","));
        query.put("without", without.isEmpty() ? null : names);
        return http.get(Http.url("/v1/recover", query), Duration.ofMinutes(10), RecoveryPlan.class);
    }

    public OperationInfo recover(RecoverRequest request, ChangeOptions options) {
        return change("POST", "/v1/recover", request, options);
    }

    public ExportPart.ExportReceived sendExport(ExportPart part) {
        return call("PUT", "/v1/recover/export", part, Map.of(), ExportPart.ExportReceived.class);
    }

    /** Copies the next slice of the log to a topic. */
    public Republished republish(RepublishRequest request) {
        return Answers.read(http.call("POST", "/v1/kafka/republish", request, Map.of(), TIMEOUT), Republished.class);
    }

    public TokenClient tokens() {
        return new TokenClient(this);
    }

    public OperationInfo expand(VolumeName name, Size size, ChangeOptions options) {
        return change("POST", "/v1/volumes/" + name + "/expand", new ExpandRequest(size), options);
    }

    public BackupClient backups() {
        return new BackupClient(this);
    }

    public ScheduleClient schedules() {
        return new ScheduleClient(this);
    }

    public SnapshotClient snapshots() {
        return new SnapshotClient(this);
    }

    public AuditClient audit() {
        return new AuditClient(http);
    }

    public JoinToken createJoinToken() {
        return post("/v1/join-tokens", null, JoinToken.class);
    }

    /** A link that signs its first user in to the web console. The ticket is in the fragment, which a browser sends to no server. */
    public ConsoleLink createConsoleLink() {
        ConsolePass ticket = post("/v1/console/tickets", null, ConsolePass.class);
        return new ConsoleLink(
                http.server() + "/console/#ticket=" + URLEncoder.encode(ticket.token(), UTF_8), ticket.expiresAt());
    }

    public ClusterClient cluster() {
        return new ClusterClient(this);
    }

    <T> T post(String path, @Nullable Object body, Class<T> answer) {
        return call("POST", path, body, Map.of(), answer);
    }

    <T> T call(String method, String path, @Nullable Object body, Map<String, String> headers, Class<T> answer) {
        return Answers.read(http.call(method, path, body, headers, Duration.ZERO), answer);
    }

    OperationInfo change(String method, String path, @Nullable Object body, ChangeOptions options) {
        Map<String, String> headers = options.headers();
        if (failsOver) {
            // So that the next server can be asked, without the change being made twice.
            headers.computeIfAbsent(
                    "Idempotency-Key", unused -> UUID.randomUUID().toString());
        }
        byte[] answer = http.call(method, waiting(path, options.waitFor()), body, headers, options.waitFor());
        return Answers.read(answer, ChangeResult.class).operation();
    }

    private static String waiting(String path, Duration wait) {
        return wait.isZero() ? path : path + (path.contains("?") ? "&" : "?") + "wait=" + wait.toMillis() + "ms";
    }

    private static Map<String, String> filter(@Nullable VolumeName volume) {
        return new TreeMap<>(volume == null ? Map.of() : Map.of("volume", volume.value()));
    }

    <T> T get(String path, Class<T> answer) {
        return http.get(path, Duration.ZERO, answer);
    }

    <T> List<T> all(String path, Map<String, String> query, Class<T> type) {
        List<T> items = new ArrayList<>();
        while (true) {
            Page<T> page = page(path, query, type);
            items.addAll(page.items());
            if (page.next() == null) {
                return items;
            }
            query.put("after", page.next());
        }
    }

    private <T> Page<T> page(String path, Map<String, String> query, Class<T> type) {
        query.put("limit", "500");
        return Answers.page(http.call("GET", Http.url(path, query), null, Map.of(), Duration.ZERO), type);
    }

    static <T> Optional<T> unlessVolumeIsGone(Supplier<T> read) {
        try {
            return Optional.of(read.get());
        } catch (ProblemException e) {
            e.rethrowUnless(RefusalCode.VOLUME_NOT_FOUND);
            return Optional.empty();
        }
    }
}
