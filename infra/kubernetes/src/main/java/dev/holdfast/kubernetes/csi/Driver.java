package dev.holdfast.kubernetes.csi;

import csi.v1.Topology;
import java.util.Objects;

/** The names under which Kubernetes knows the driver. */
public final class Driver {
    public static final String NAME = "csi.holdfast.dev";

    /** Any member can attach any volume, so the only topology is whether a node runs Holdfast. */
    static final Topology MEMBERS =
            Topology.newBuilder().putSegments(NAME + "/member", "true").build();

    /** The keys of what ControllerPublishVolume tells the node, which therefore needs no token. */
    static final String ATTACHMENT_ID = "attachmentId";

    static final String URI_KEY = "uri";

    private Driver() {}

    public static String version() {
        return Objects.requireNonNullElse(Driver.class.getPackage().getImplementationVersion(), "development");
    }

    static boolean reaches(Topology topology) {
        return MEMBERS.getSegmentsMap()
                .entrySet()
                .containsAll(topology.getSegmentsMap().entrySet());
    }
}
