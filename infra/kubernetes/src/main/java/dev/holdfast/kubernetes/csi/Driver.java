package dev.holdfast.kubernetes.csi;

import csi.v1.Topology;
import dev.holdfast.commands.value.NodeName;
import java.util.Objects;

/** The names under which Kubernetes knows the driver. */
public final class Driver {
    public static final String NAME = "csi.holdfast.dev";

    /** Any member can attach a replicated volume, so its only topology is whether a node runs Holdfast. */
    static final Topology MEMBERS =
            Topology.newBuilder().putSegments(NAME + "/member", "true").build();

    /** Pins a local volume. */
    private static final String NODE_KEY = NAME + "/node";

    /** The keys of what ControllerPublishVolume tells the node, which therefore needs no token. */
    static final String ATTACHMENT_ID = "attachmentId";

    static final String URI_KEY = "uri";

    private Driver() {}

    public static String version() {
        return Objects.requireNonNullElse(Driver.class.getPackage().getImplementationVersion(), "development");
    }

    static Topology topologyOf(NodeName node) {
        return MEMBERS.toBuilder().putSegments(NODE_KEY, node.value()).build();
    }

    /** Whether it is all members, or one of them. */
    static boolean reaches(Topology topology) {
        return topology.getSegmentsMap().entrySet().stream()
                .allMatch(segment -> segment.getKey().equals(NODE_KEY)
                        || MEMBERS.getSegmentsMap().entrySet().contains(segment));
    }

    static boolean includes(Topology topology, NodeName node) {
        return topologyOf(node)
                .getSegmentsMap()
                .entrySet()
                .containsAll(topology.getSegmentsMap().entrySet());
    }
}
