package system.kubernetes;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.commands.value.Size;
import java.nio.file.Path;
import system.harness.Await;
import system.harness.Program;

/** A volume's use on one node, step by step as the kubelet takes it. */
record Use(Csi plugin, String volume, JsonNode published, String capability, Path staging) {
    private static final String STAGE =
            "{'volumeId': '%s', 'publishContext': %s, 'volumeCapability': %s, 'stagingTargetPath': '%s'}";
    private static final String PUBLISH =
            "{'volumeId': '%s', 'publishContext': %s, 'volumeCapability': %s, 'stagingTargetPath': '%s', 'targetPath': '%s', 'readonly': %s}";
    private static final String UNSTAGE = "{'volumeId': '%s', 'stagingTargetPath': '%s'}";

    Use as(String other) {
        return new Use(plugin, volume, published, other, staging);
    }

    Program stage() {
        return plugin.begin(Await.PATIENCE, "Node/NodeStageVolume", STAGE, volume, published, capability, staging);
    }

    Program publish(Path target, boolean readOnly) {
        return plugin.begin(
                Await.PATIENCE,
                "Node/NodePublishVolume",
                PUBLISH,
                volume,
                published,
                capability,
                staging,
                target,
                readOnly);
    }

    Program stats(Path target) {
        return plugin.begin(
                Await.PATIENCE, "Node/NodeGetVolumeStats", "{'volumeId': '%s', 'volumePath': '%s'}", volume, target);
    }

    Program expand(Path target, String size) {
        return plugin.begin(
                Await.PATIENCE,
                "Node/NodeExpandVolume",
                "{'volumeId': '%s', 'volumePath': '%s', 'capacityRange': {'requiredBytes': %d}}",
                volume,
                target,
                Size.parse(size).bytes());
    }

    Program unstage() {
        return plugin.begin(Await.PATIENCE, "Node/NodeUnstageVolume", UNSTAGE, volume, staging);
    }

    void begin(Path target) {
        stage().succeed();
        publish(target, false).succeed();
    }

    void unpublish(Path target) {
        plugin.call("Node/NodeUnpublishVolume", "{'volumeId': '%s', 'targetPath': '%s'}", volume, target);
    }

    void end(Path... targets) {
        for (Path target : targets) {
            unpublish(target);
        }
        unstage().succeed();
    }

    String uri() {
        return published.path("uri").asText();
    }
}
