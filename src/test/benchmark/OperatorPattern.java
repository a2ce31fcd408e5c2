package benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.json.Json;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import system.harness.Await;
import system.harness.Unchecked;
import system.kubernetes.Kubernetes;

/**
 * A volume's creation as a Kubernetes operator does it: the caller creates a volume object, a watch creates three replica
 * objects, a watch marks each ready, and a watch marks the volume ready. That is eight writes.
 *
 * <p>It has every advantage that an operator can have: one watch for each kind, no read, no rate limit, no queue between a watch
 * and its write, and an account that the API server's flow control exempts.
 */
final class OperatorPattern implements AutoCloseable {
    private static final String GROUP = "benchmark.holdfast.dev";
    private static final String OBJECTS = "/apis/" + GROUP + "/v1/namespaces/default/";
    private static final int REPLICAS = 3;
    private static final int WORKERS = 64;
    private static final byte[] READY = "{\"status\": {\"ready\": true}}".getBytes(UTF_8);

    private final Wire.Target target;
    private final ExecutorService workers = Executors.newFixedThreadPool(WORKERS);
    private final ThreadLocal<Wire> wires;
    private final Map<String, CompletableFuture<Boolean>> awaited = new ConcurrentHashMap<>();
    private final Map<String, Integer> readyReplicas = new HashMap<>();
    private volatile boolean closed;

    OperatorPattern(Kubernetes kubernetes) {
        target = new Wire.Target(
                URI.create(kubernetes.url()),
                kubernetes.adminToken(),
                kubernetes.trust().getSocketFactory());
        wires = ThreadLocal.withInitial(() -> new Wire(target));
        watch("volumes", define("Volume"), this::onVolume);
        watch("replicas", define("Replica"), this::onReplica);
    }

    Wire.Target target() {
        return target;
    }

    /** Returns once a watch has shown the volume ready. */
    void create(Wire wire, String name) {
        CompletableFuture<Boolean> ready = new CompletableFuture<>();
        awaited.put(name, ready);
        wire.send(
                        "POST",
                        OBJECTS + "volumes",
                        object("Volume", name, "\"size\": \"1Gi\", \"replicaCount\": " + REPLICAS))
                .require(201);
        Unchecked.get(() -> ready.get(Await.PATIENCE.toSeconds(), TimeUnit.SECONDS));
    }

    @Override
    public void close() {
        closed = true;
        workers.shutdownNow();
    }

    private void onVolume(JsonNode volume) {
        String name = volume.at("/metadata/name").asText();
        if (volume.at("/status/ready").asBoolean()) {
            awaited.remove(name).complete(true);
            return;
        }
        for (int i = 0; i < REPLICAS; i++) {
            String replica =
                    object("Replica", name + "-" + i, "\"volume\": \"" + name + "\", \"node\": \"node-" + i + "\"");
            workers.execute(() ->
                    wires.get().send("POST", OBJECTS + "replicas", replica).require(201));
        }
    }

    private void onReplica(JsonNode replica) {
        String volume = replica.at("/spec/volume").asText();
        if (!replica.at("/status/ready").asBoolean()) {
            markReady("replicas/" + replica.at("/metadata/name").asText());
        } else if (readyReplicas.merge(volume, 1, Integer::sum) == REPLICAS) {
            readyReplicas.remove(volume);
            markReady("volumes/" + volume);
        }
    }

    private void markReady(String object) {
        workers.execute(() -> wires.get()
                .send("PATCH", OBJECTS + object + "/status", "application/merge-patch+json", READY)
                .require(200));
    }

    /** The API server ends a watch that falls behind, which then goes on from the last version that it saw. */
    private void watch(String plural, String from, Consumer<JsonNode> handler) {
        AtomicReference<String> version = new AtomicReference<>(from);
        Thread thread = new Thread(
                () -> {
                    try (Wire wire = new Wire(target)) {
                        while (!closed) {
                            wire.follow(OBJECTS + plural + "?watch=true&resourceVersion=" + version.get(), line -> {
                                JsonNode event = Json.read(line, JsonNode.class);
                                assertThat(event.path("type").asText())
                                        .as("%s", event)
                                        .isIn("ADDED", "MODIFIED");
                                version.set(event.at("/object/metadata/resourceVersion")
                                        .asText());
                                handler.accept(event.path("object"));
                            });
                        }
                    } catch (UncheckedIOException e) {
                        if (!closed) {
                            throw e;
                        }
                    }
                },
                "watch of " + plural);
        thread.setDaemon(true);
        thread.start();
    }

    /** Returns the version of its empty list. */
    private String define(String kind) {
        String plural = kind.toLowerCase(Locale.ROOT) + "s";
        try (Wire wire = new Wire(target)) {
            wire.send("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", """
                    {"metadata": {"name": "%1$s.%2$s"},
                     "spec": {"group": "%2$s", "scope": "Namespaced", "names": {"plural": "%1$s", "kind": "%3$s"},
                              "versions": [{"name": "v1", "served": true, "storage": true, "subresources": {"status": {}},
                                            "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}}]}}
                    """.formatted(
                                    plural, GROUP, kind))
                    .require(201);
            Wire.Answer list = Await.until(
                    plural + " to be served", () -> wire.get(OBJECTS + plural), answer -> answer.status() == 200);
            return Json.read(list.body(), JsonNode.class)
                    .at("/metadata/resourceVersion")
                    .asText();
        }
    }

    private static String object(String kind, String name, String spec) {
        return "{\"apiVersion\": \"" + GROUP + "/v1\", \"kind\": \"" + kind + "\", \"metadata\": {\"name\": \"" + name
                + "\"}, \"spec\": {" + spec + "}}";
    }
}
