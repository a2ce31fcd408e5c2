package dev.holdfast.kubernetes.watch;

import dev.holdfast.commands.value.Tag;
import io.fabric8.kubernetes.api.model.Node;
import org.jspecify.annotations.Nullable;

/** What a Node object says that matters to storage. */
record NodeFacts(
        String name,
        boolean unschedulable,
        boolean outOfService,
        @Nullable Tag zone) {
    private static final String OUT_OF_SERVICE = "node.kubernetes.io/out-of-service";
    private static final String ZONE = "topology.kubernetes.io/zone";

    static NodeFacts of(Node node) {
        // A label may have '_', which a zone may not. In all else, every label is a zone.
        String zone = node.getMetadata().getLabels().getOrDefault(ZONE, "").replace('_', '-');
        return new NodeFacts(
                node.getMetadata().getName(),
                Boolean.TRUE.equals(node.getSpec().getUnschedulable()),
                node.getSpec().getTaints().stream().anyMatch(taint -> OUT_OF_SERVICE.equals(taint.getKey())),
                zone.isEmpty() ? null : new Tag(zone));
    }
}
