package dev.holdfast.kubernetes.csi;

import dev.holdfast.api.http.NodeInfo;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.VolumeSpec;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The space that can still be promised to volumes of one class: in all, and to the largest one. */
record Capacity(Size total, Size largest) {
    static Capacity of(List<NodeInfo> nodes, Settings settings, ClassParameters parameters) {
        List<long[]> disks = nodes.stream()
                .filter(parameters::allows)
                .map(node -> node.disks().stream()
                        .filter(disk -> disk.kind() == parameters.kind())
                        .mapToLong(disk -> disk.capacityBytes()
                                .percent(settings.overProvisionPercent())
                                .minus(disk.reservedBytes())
                                .bytes())
                        .toArray())
                .toList();
        return of(disks, parameters.replicaCount());
    }

    /** {@code nodes} has each node's disks' free bytes. A replica needs one disk, and a node of its own. */
    static Capacity of(List<long[]> nodes, int replicas) {
        if (nodes.size() < replicas) {
            return new Capacity(Size.ZERO, Size.ZERO);
        }
        double[] sums = nodes.stream()
                .mapToDouble(disks -> Arrays.stream(disks).asDoubleStream().sum())
                .sorted()
                .toArray();
        long[] roomiest = nodes.stream()
                .mapToLong(disks -> Arrays.stream(disks).max().orElse(0))
                .sorted()
                .toArray();
        // Even if the largest nodes hold a copy of everything, the rest have to hold the other copies.
        double total = IntStream.range(0, replicas)
                .mapToDouble(
                        large -> Arrays.stream(sums, 0, sums.length - large).sum() / (replicas - large))
                .min()
                .orElseThrow();
        return new Capacity(
                new Size((long) total),
                new Size(Math.min(roomiest[roomiest.length - replicas], VolumeSpec.MAX_SIZE.bytes())));
    }
}
