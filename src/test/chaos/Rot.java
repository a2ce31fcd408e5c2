package chaos;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.http.ScrubRequest;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.volume.ReplicaState;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import system.harness.Cluster;
import system.harness.Ledger;
import system.harness.Node;
import system.harness.Unchecked;
import system.harness.Volume;

/** Zeroes a block in one replica's file, and requires a scrub to mend it. It takes a clone, because a client could read the rot first. */
record Rot(Cluster cluster, ReplicaAudit replicas, CopyAudit copies) {
    private static final int BLOCK_BYTES = 4096;

    /** Returns whether the scrub had to mend it. Other faults may fail the scrub, or take away its majority. */
    boolean inject(Attempt attempt, Volume clone, Ledger ledger) {
        List<VolumeInfo.ReplicaInfo> before = inSync(clone);
        VolumeInfo.ReplicaInfo victim =
                attempt.shuffled(before).stream().findFirst().orElse(null);
        if (before.size() < Workload.REPLICAS || !zeroABlock(victim)) {
            return false;
        }
        boolean scrubbed = Requests.once(options -> cluster.api().scrub(clone.name(), new ScrubRequest(null), options))
                .filter(scrub -> Requests.succeeds(cluster, scrub))
                .isPresent();
        boolean mustBeMended = scrubbed
                && Requests.answered(clone.name().value(), () -> clone.events("replica.failed"))
                        .isEmpty();
        if (mustBeMended) {
            attempt.inject(clone.name() + " on " + victim.node(), () -> {});
        }
        copies.checkClone(
                clone,
                ledger,
                replica -> mustBeMended
                        || (ids(before).contains(replica.id()) && !replica.id().equals(victim.id())));
        return mustBeMended;
    }

    private boolean zeroABlock(VolumeInfo.ReplicaInfo replica) {
        Node node = cluster.node(replica.node());
        AtomicBoolean done = new AtomicBoolean();
        replicas.ifReadable(
                node,
                () -> node.topLayer(replica.id()).ifPresent(layer -> {
                    zeroTheFirstBlock(layer);
                    done.set(true);
                }));
        return done.get();
    }

    /** Every ledger covers the first block. The file keeps its time, as it would on a disk that rots. */
    private void zeroTheFirstBlock(Path layer) {
        Unchecked.run(() -> {
            JsonNode map = Json.MAPPER.readTree(cluster.sandbox()
                    .run("qemu-img", "map", "--force-share", "--output=json", "--max-length=" + BLOCK_BYTES, layer));
            FileTime modified = Files.getLastModifiedTime(layer);
            try (FileChannel file = FileChannel.open(layer, StandardOpenOption.WRITE)) {
                file.write(
                        ByteBuffer.allocate(BLOCK_BYTES),
                        map.path(0).required("offset").asLong());
                Files.setLastModifiedTime(layer, modified);
                file.force(true);
            }
        });
    }

    private static List<VolumeInfo.ReplicaInfo> inSync(Volume clone) {
        return Requests.answered(clone.name().value(), () -> clone.replicas(ReplicaState.IN_SYNC));
    }

    private static List<ReplicaId> ids(List<VolumeInfo.ReplicaInfo> replicas) {
        return replicas.stream().map(VolumeInfo.ReplicaInfo::id).toList();
    }
}
