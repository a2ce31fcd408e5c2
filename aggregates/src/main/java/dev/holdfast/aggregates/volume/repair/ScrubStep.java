package dev.holdfast.aggregates.volume.repair;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.Attachment;
import dev.holdfast.aggregates.volume.state.OpenOrders;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Replica;
import dev.holdfast.aggregates.volume.state.Scrubbing;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.aggregates.volume.step.OrderStep;
import dev.holdfast.commands.event.ScrubEvent.DamageLeft;
import dev.holdfast.commands.event.ScrubEvent.DamageMended;
import dev.holdfast.commands.event.ScrubEvent.RoundFinished;
import dev.holdfast.commands.event.ScrubEvent.ScrubCompleted;
import dev.holdfast.commands.event.ScrubEvent.SuspicionEnded;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.scrub.ScrubRound;
import dev.holdfast.commands.snapshot.SizedSnapshot;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.commands.snapshot.SnapshotState;
import dev.holdfast.commands.value.ByteRange;
import dev.holdfast.commands.value.ByteRanges;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.volume.Placement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rounds of a scrub. In each, every replica hashes the next part of the volume, the engine mends what differs, and the replicas store the
 * snapshots' hashes on which they have agreed.
 */
public final class ScrubStep extends OrderStep {
    static void orderHashes(VolumeChange change, Operation scrub) {
        Volume volume = change.volume();
        Scrubbing state = volume.scrubbing();

        volume.replicas()
                .inSync()
                .forEach(replica -> change.order(
                        replica.node(),
                        new Order.HashReplica(
                                volume.id(),
                                volume.epoch(),
                                replica.id(),
                                scrub.id(),
                                state.round(),
                                state.pass().reached(),
                                snapshotIds(volume),
                                requireNonNull(state.request()).bytesPerSecond())));
    }

    @Override
    public void answered(VolumeChange change, Operation scrub, OpenOrders.Open order, Outcome outcome) {
        if (outcome instanceof Outcome.Scrubbed scrubbed) {
            recordDamage(change, scrubbed);
            finishRound(change, scrub, scrubbed);
        } else if (!(outcome instanceof Outcome.Done)) {
            super.answered(change, scrub, order, outcome);
        } else if (order.order() instanceof Order.HashReplica
                && change.volume().orders().forward(scrub).isEmpty()) {
            orderMend(change, scrub);
        }
    }

    @Override
    public boolean isDone(Volume volume, Operation scrub) {
        return super.isDone(volume, scrub)
                && !volume.size().exceeds(volume.scrubbing().pass().reached());
    }

    @Override
    public void conclude(VolumeChange change, Operation scrub) {
        Volume volume = change.volume();
        Scrubbing.Pass pass = volume.scrubbing().pass();
        if (pass.whole()
                && volume.scrubbing().lacksWitness(volume)
                && !volume.scrubbing().hasPreference(volume)) {
            ScrubRules.dispute(
                    change, List.of(), List.of(new ByteRange(0, volume.size().bytes())));
        }
        Scrubbing state = change.volume().scrubbing();
        change.lead(new ScrubCompleted(
                pass.hashed(),
                pass.fetched(),
                pass.mended(),
                ByteRanges.size(state.disputes().ranges())));
        if (state.suspected() && pass.whole()) {
            change.emit(new SuspicionEnded());
        }
    }

    private static void orderMend(VolumeChange change, Operation scrub) {
        Volume volume = change.volume();
        Attachment attachment = volume.attachment().orElseThrow();
        Placement prefer = requireNonNull(volume.scrubbing().request()).prefer();
        ScrubRound round = new ScrubRound(
                volume.scrubbing().round(),
                volume.replicas().inSync().stream().map(Replica::id).toList(),
                volume.layout().in(SnapshotState.READY).stream()
                        .map(snapshot -> new SizedSnapshot(snapshot.id(), requireNonNull(snapshot.sizeBytes())))
                        .toList(),
                volume.scrubbing().disputes(),
                prefer == null ? null : prefer.replicaId());
        change.order(
                attachment.node(),
                new Order.MendReplicas(
                        volume.id(), volume.epoch(), attachment.id(), scrub.id(), RepairRules.members(volume), round));
    }

    private static void recordDamage(VolumeChange change, Outcome.Scrubbed scrubbed) {
        Volume volume = change.volume();
        for (Outcome.Mended mended : scrubbed.mended()) {
            change.emit(new DamageMended(
                    mended.replicaId(),
                    volume.replicas().get(mended.replicaId()).node(),
                    nameOf(volume, mended.snapshotId()),
                    mended.ranges(),
                    mended.sizeBytes(),
                    mended.evidence()));
        }
        scrubbed.undecided()
                .forEach(left -> change.emit(new DamageLeft(nameOf(volume, left.snapshotId()), left.ranges())));
    }

    /** A replica that is away may hold the only good copy. So without it, agreement neither ends a dispute nor confirms a hash. */
    private static void finishRound(VolumeChange change, Operation scrub, Outcome.Scrubbed scrubbed) {
        Volume volume = change.volume();
        boolean whole = volume.hasEveryReplica();
        List<ByteRange> before = volume.scrubbing().disputes().ranges();
        ScrubRules.dispute(
                change,
                (whole && !volume.scrubbing().lacksWitness(volume))
                                || volume.scrubbing().hasPreference(volume)
                        ? ByteRanges.without(before, scrubbed.compared())
                        : before,
                scrubbed.undecided().stream()
                        .flatMap(left -> left.ranges().stream())
                        .toList());
        change.emit(new RoundFinished(
                new Size(scrubbed.compared().end()), scrubbed.hashedBytes(), scrubbed.fetchedBytes(), whole));
        if (!snapshotIds(volume).isEmpty()) {
            List<ByteRange> unconfirmed = whole ? scrubbed.unconfirmed() : List.of(scrubbed.compared());
            volume.replicas()
                    .inSync()
                    .forEach(replica -> change.order(
                            replica.node(),
                            new Order.StoreHashes(
                                    volume.id(),
                                    volume.epoch(),
                                    replica.id(),
                                    scrub.id(),
                                    volume.scrubbing().round(),
                                    snapshotIds(volume),
                                    scrubbed.compared(),
                                    unconfirmed,
                                    scrubbed.overruled())));
        }
    }

    private static List<SnapshotId> snapshotIds(Volume volume) {
        return volume.layout().in(SnapshotState.READY).stream()
                .map(Snapshot::id)
                .toList();
    }

    private static @Nullable SnapshotName nameOf(Volume volume, @Nullable SnapshotId snapshot) {
        return snapshot == null
                ? null
                : volume.layout().find(snapshot).orElseThrow().name();
    }
}
