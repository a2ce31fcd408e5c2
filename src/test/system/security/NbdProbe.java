package system.security;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.http.TransferInfo;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.order.Endpoint;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import system.harness.FileTree;
import system.harness.Node;
import system.harness.Sandbox;
import system.harness.Unchecked;
import system.harness.Volume;

/** Tries keys on one export, by a real handshake and a read. A key is a line of a key file, {@code identity:hex}. */
record NbdProbe(Sandbox sandbox, String host, int port, String export) {

    static NbdProbe ofReplica(Sandbox sandbox, Volume volume, Node node) {
        JsonNode server = Json.read(FileTree.text(node.directory().resolve("replica-server.json")), JsonNode.class);
        return new NbdProbe(
                sandbox,
                server.required("host").asText(),
                server.required("port").asInt(),
                Endpoint.exportName(volume.replicaOn(node).id(), volume.info().epoch()));
    }

    static NbdProbe of(Sandbox sandbox, TransferInfo transfer) {
        return new NbdProbe(sandbox, transfer.host(), transfer.port(), transfer.export());
    }

    NbdProbe named(String other) {
        return new NbdProbe(sandbox, host, port, other);
    }

    boolean opensWith(String key) {
        Path directory = Unchecked.get(() -> Files.createTempDirectory(sandbox.root(), "probe"));
        Unchecked.run(() -> Files.writeString(directory.resolve("keys.psk"), key + "\n"));
        Map<String, Object> nbd = Map.of(
                "driver",
                "nbd",
                "server",
                Map.of("type", "inet", "host", host, "port", Integer.toString(port)),
                "export",
                export,
                "tls-creds",
                "tls");
        return sandbox.start(List.of(
                                "qemu-io",
                                "-r",
                                "-f",
                                "raw",
                                "-c",
                                "read 0 4k",
                                "--object",
                                "tls-creds-psk,id=tls,endpoint=client,dir=" + directory + ",username="
                                        + key.split(":", 2)[0],
                                "json:" + Json.text(Map.of("file", nbd))))
                        .awaitExit()
                == 0;
    }
}
