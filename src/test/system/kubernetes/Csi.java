package system.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.value.Size;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import system.harness.Await;
import system.harness.Program;
import system.harness.Sandbox;

/** A running {@code holdfast csi}, called through {@code grpcurl}, which shares no code with it. */
final class Csi {
    static final String MOUNT = "{'mount': {}, 'accessMode': {'mode': 'SINGLE_NODE_MULTI_WRITER'}}";
    static final String BLOCK = "{'block': {}, 'accessMode': {'mode': 'SINGLE_NODE_MULTI_WRITER'}}";

    private static final Pattern FAILURE = Pattern.compile("Code: (\\w+)\\s+Message: (.*)");

    private final Sandbox sandbox;
    private final Path socket;
    private final List<String> command;
    private final Map<String, String> environment;
    private Program program;

    Csi(Sandbox sandbox, Path socket, List<String> command, Map<String, String> environment) {
        this.sandbox = sandbox;
        this.socket = socket;
        this.command = command;
        this.environment = environment;
    }

    Csi start() {
        program = sandbox.start(socket.getFileName().toString(), command, environment);
        Await.until(
                "the driver at " + socket,
                Await.PATIENCE,
                Duration.ofMillis(300),
                () -> {
                    program.requireAlive();
                    return Files.exists(socket)
                            && begin(Await.PATIENCE, "Identity/Probe", "{}").awaitExit() == 0;
                },
                answers -> answers);
        return this;
    }

    Program program() {
        return program;
    }

    /** The response to a call that has to succeed. */
    JsonNode call(String method, String template, Object... values) {
        return response(begin(Await.PATIENCE, method, template, values));
    }

    /** The status code and message of a call that has to fail. */
    String refusal(String method, String template, Object... values) {
        return failure(begin(Await.PATIENCE, method, template, values));
    }

    Program begin(Duration deadline, String method, String template, Object... values) {
        return sandbox.start(Tools.words(
                Tools.find("grpcurl"),
                "-plaintext",
                "-max-time",
                deadline.toSeconds(),
                "-import-path",
                Tools.inCheckout("infra/kubernetes/src/main/proto"),
                "-proto",
                "csi.proto",
                "-d",
                Tools.json(template, values).replace('\'', '"'),
                "unix://" + socket,
                "csi.v1." + method));
    }

    static JsonNode response(Program call) {
        return Json.read(call.succeed().getBytes(UTF_8), JsonNode.class);
    }

    static String failure(Program call) {
        call.awaitExit();
        Matcher status = FAILURE.matcher(call.output());
        assertThat(status.find()).as("a failure in: %s", call.output()).isTrue();
        return status.group(1) + ": " + status.group(2);
    }

    /** Returns the volume ID. */
    String create(String name, String size, String capability, String parameters) {
        return call(
                        "Controller/CreateVolume",
                        "{'name': '%s', 'capacityRange': {'requiredBytes': %d}, 'volumeCapabilities': [%s], 'parameters': %s}",
                        name,
                        Size.parse(size).bytes(),
                        capability,
                        parameters)
                .at("/volume/volumeId")
                .asText();
    }

    /** Returns the publish context. */
    JsonNode publish(String volume, Object node) {
        return call(
                        "Controller/ControllerPublishVolume",
                        "{'volumeId': '%s', 'nodeId': '%s', 'volumeCapability': %s}",
                        volume,
                        node,
                        MOUNT)
                .path("publishContext");
    }

    void unpublish(String volume, Object node) {
        call("Controller/ControllerUnpublishVolume", "{'volumeId': '%s', 'nodeId': '%s'}", volume, node);
    }

    /** {@code source} is a snapshot's ID, or a volume's. */
    Program copy(String name, String source, String range, String capability, String parameters) {
        return begin(
                Await.PATIENCE,
                "Controller/CreateVolume",
                "{'name': '%s', 'capacityRange': %s, 'volumeCapabilities': [%s], 'parameters': %s, 'volumeContentSource': %s}",
                name,
                range,
                capability,
                parameters,
                (source.contains(":vol-") ? "{'volume': {'volumeId': '%s'}}" : "{'snapshot': {'snapshotId': '%s'}}")
                        .formatted(source));
    }

    Program expand(String volume, String size) {
        return begin(
                Await.PATIENCE,
                "Controller/ControllerExpandVolume",
                "{'volumeId': '%s', 'capacityRange': {'requiredBytes': %d}}",
                volume,
                Size.parse(size).bytes());
    }

    Program snapshot(String name, String volume) {
        return begin(
                Await.PATIENCE, "Controller/CreateSnapshot", "{'name': '%s', 'sourceVolumeId': '%s'}", name, volume);
    }

    void deleteSnapshot(String snapshot) {
        call("Controller/DeleteSnapshot", "{'snapshotId': '%s'}", snapshot);
    }

    void delete(String volume) {
        call("Controller/DeleteVolume", "{'volumeId': '%s'}", volume);
    }
}
