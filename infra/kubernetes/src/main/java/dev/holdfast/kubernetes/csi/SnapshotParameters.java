package dev.holdfast.kubernetes.csi;

import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.value.TargetName;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A VolumeSnapshotClass's parameters. Without a target, a backup goes to the cluster's only one. */
record SnapshotParameters(boolean backup, @Nullable TargetName target) {
    static SnapshotParameters parse(Map<String, String> given) {
        Map<String, String> values = ClassParameters.normalise(
                given, Set.of("type", "target"), "A VolumeSnapshotClass of Holdfast's takes type and target.");
        String type = values.getOrDefault("type", "snapshot");
        // The short forms are Longhorn's.
        boolean backup =
                switch (type.toLowerCase(Locale.ROOT)) {
                    case "snapshot", "snap" -> false;
                    case "backup", "bak" -> true;
                    default ->
                        throw GrpcCalls.invalid(
                                "type cannot be " + Refusal.quote(type) + ". Use 'snapshot' or 'backup'.");
                };
        String target = values.get("target");
        if (target != null && !backup) {
            throw GrpcCalls.invalid("A snapshot stays on its volume. Set type to 'backup', or leave target out.");
        }
        return new SnapshotParameters(backup, target == null ? null : new TargetName(target));
    }
}
