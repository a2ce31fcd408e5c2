package dev.holdfast.kubernetes.csi;

import csi.v1.TopologyRequirement;
import dev.holdfast.api.client.ProblemException;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.SourceRequest;
import dev.holdfast.commands.volume.VolumeRequest;
import io.grpc.Status;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** Chooses the node of a new local volume, within the topology that the caller asks for. */
record LocalPlacement(ControlPlane plane, TopologyRequirement wanted) {

    boolean allows(NodeName node) {
        return wanted.getRequisiteCount() == 0
                || wanted.getRequisiteList().stream().anyMatch(topology -> Driver.includes(topology, node));
    }

    /** Only the server knows all that rules a pool out, such as {@code minFreePercent}. If it refuses every node, the first refusal stands. */
    static <T> T onFirstWithRoom(List<NodeName> candidates, Function<NodeName, T> create) {
        List<ProblemException> refusals = new ArrayList<>();
        for (NodeName node : candidates) {
            try {
                return create.apply(node);
            } catch (ProblemException e) {
                e.rethrowUnless(RefusalCode.NO_ROOM);
                refusals.add(e);
            }
        }
        throw refusals.get(0);
    }

    /** At least one. A copy stays with its original. For any other, the nodes with unreserved room: the most preferred first, then the roomiest. */
    List<NodeName> candidates(ClassParameters parameters, VolumeRequest request) {
        SourceRequest from = request.from();
        if (from != null) {
            VolumeInfo original = plane.require(
                    new VolumeHandle(Objects.requireNonNull(from.volume()), Objects.requireNonNull(from.volumeId())));
            return original.home()
                    .filter(this::allows)
                    .map(List::of)
                    .orElseThrow(() -> GrpcCalls.failure(
                            Status.RESOURCE_EXHAUSTED,
                            "A copy of the local volume " + original.name()
                                    + " can only be on that volume's node, which the topology leaves out."));
        }
        Size size = Objects.requireNonNull(request.size());
        Settings settings = plane.client().settings();
        Map<NodeName, Size> capacity = new LinkedHashMap<>();
        plane.client()
                .nodes()
                .forEach(node -> capacity.put(
                        node.name(),
                        Capacity.of(List.of(node), settings, parameters).largest()));
        List<NodeName> fit = capacity.entrySet().stream()
                .filter(node -> allows(node.getKey()) && !size.exceeds(node.getValue()))
                .sorted(Comparator.<Map.Entry<NodeName, Size>>comparingLong(node -> rank(node.getKey()))
                        .thenComparingLong(node -> -node.getValue().bytes()))
                .map(Map.Entry::getKey)
                .toList();
        if (fit.isEmpty()) {
            throw GrpcCalls.failure(
                    Status.RESOURCE_EXHAUSTED,
                    "No node that the topology and the class allow has a ZFS pool with " + size + " free.");
        }
        return fit;
    }

    private long rank(NodeName node) {
        return wanted.getPreferredList().stream()
                .takeWhile(topology -> !Driver.includes(topology, node))
                .count();
    }
}
