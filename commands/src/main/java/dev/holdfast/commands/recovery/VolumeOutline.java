package dev.holdfast.commands.recovery;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.scrub.Disputes;
import dev.holdfast.commands.snapshot.Layout;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Placement;
import dev.holdfast.commands.volume.VolumeSpec;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that it takes to go on with a volume when its history is gone.
 *
 * @param engineNode where its engine runs or is to run, for a client or for a repair
 * @param layout absent if it is plain
 * @param witnesses how many replicas have to show their state records before its set can be trusted, if an engine may have dropped one
 * @param disputes absent if there are none
 */
public record VolumeOutline(
        VolumeId id,
        VolumeName name,
        VolumeSpec spec,
        Instant createdAt,
        Stage stage,
        Epoch epoch,
        boolean faulted,
        List<Copy> replicas,
        @Nullable Client attachment,
        @Nullable NodeRef engineNode,
        @Nullable Layout layout,
        @Nullable Integer witnesses,
        @Nullable Disputes disputes) {
    /** Where the volume is in its life. A deleted one is {@code DELETING}. */
    public enum Stage {
        CREATING,
        READY,
        DELETING
    }

    /** What a replica is good for. */
    public enum Trust {
        IN_SYNC,
        /** In sync, but it may differ from the others in blocks that were never flushed. */
        RESYNCING,
        /** Not in sync, but it may become so without another word to any other replica's node. */
        PENDING,
        FAILED
    }

    /**
     * @param lastInSync absent for a replica that is in sync, or never was
     * @param serial the highest that its node has reported. Files with a lower one are an earlier copy.
     */
    public record Copy(
            Placement placement,
            Trust trust,
            @Nullable Epoch lastInSync,
            @Nullable Long serial) {
        public Copy(Placement placement, Trust trust, @Nullable Epoch lastInSync) {
            this(placement, trust, lastInSync, null);
        }

        public boolean inSync() {
            return trust == Trust.IN_SYNC || trust == Trust.RESYNCING;
        }

        public NodeRef node() {
            return placement.node();
        }

        public Copy as(Trust next) {
            return new Copy(placement, next, next == Trust.FAILED ? lastInSync : null, serial);
        }
    }

    /** {@code uri} is absent until the attach has succeeded. */
    public record Client(
            AttachmentId id, NodeRef node, @Nullable String uri, boolean detaching) {}

    public VolumeOutline named(VolumeName next) {
        return new VolumeOutline(
                id,
                next,
                spec,
                createdAt,
                stage,
                epoch,
                faulted,
                replicas,
                attachment,
                engineNode,
                layout,
                witnesses,
                disputes);
    }

    public Optional<Long> serialOf(ReplicaId replica) {
        return replicas.stream()
                .filter(copy -> copy.placement().replicaId().equals(replica))
                .flatMap(copy -> Stream.ofNullable(copy.serial()))
                .findFirst();
    }

    public Layout layoutOrPlain() {
        return layout == null ? Layout.PLAIN : layout;
    }

    public Disputes disputesOrNone() {
        return disputes == null ? Disputes.NONE : disputes;
    }
}
