package dev.holdfast.agent.fence;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Drops;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.recovery.VolumeOutline;
import dev.holdfast.commands.value.Epoch;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a node remembers about one volume, also after the last of its replicas here is gone.
 *
 * @param epoch the highest that the node has accepted
 * @param exports the last export started for each replica
 * @param engine the last engine started
 * @param ended the newest of what no late order may begin again: deleted snapshots, stopped transfers, and the creates of replicas that have been used
 */
public record VolumeRecord(
        Epoch epoch,
        List<ReplicaId> deletedReplicas,
        List<Tombstone> stoppedAttachments,
        List<ExportStart> exports,
        @Nullable EngineStart engine,
        @Nullable List<String> ended) {
    public static final VolumeRecord EMPTY = new VolumeRecord(Epoch.FIRST, List.of(), List.of(), List.of(), null, null);

    /** Beyond this many, an attachment that has been answered for is left to the epoch to keep out. */
    private static final int TOMBSTONES_KEPT = 64;

    private static final int ENDED_KEPT = 256;

    public record ExportStart(ReplicaId replicaId, AttachmentId attachmentId, Epoch epoch) {}

    public record EngineStart(AttachmentId attachmentId, Epoch epoch) {}

    /** {@code answer} is absent until the stop's result is known. */
    public record Tombstone(
            AttachmentId attachmentId,
            Epoch epoch,
            @Nullable StopResult answer) {}

    /** The stored form of {@link Outcome.Stopped}. */
    public record StopResult(
            boolean clean, List<Fault> faults, @Nullable Drops drops) {
        public StopResult {
            faults = List.copyOf(faults);
        }
    }

    public VolumeRecord {
        deletedReplicas = List.copyOf(deletedReplicas);
        stoppedAttachments = List.copyOf(stoppedAttachments);
        exports = List.copyOf(exports);
    }

    /**
     * Takes the place of a record that is lost. The recovery record is no older than any order that the node has acted on, so neither is
     * its epoch. Tombstones are of earlier epochs, or keep out orders that the server has long stopped listing.
     */
    public static VolumeRecord rebuilt(VolumeOutline outline, @Nullable EngineStart engine) {
        VolumeRecord record = new VolumeRecord(outline.epoch(), List.of(), List.of(), List.of(), engine, null);
        for (VolumeOutline.Copy copy : outline.replicas()) {
            record = copy.inSync() ? record.using(copy.placement().replicaId()) : record;
        }
        return record;
    }

    public Optional<ExportStart> exportOf(ReplicaId replica) {
        return exports.stream()
                .filter(start -> start.replicaId().equals(replica))
                .findFirst();
    }

    public Optional<Tombstone> tombstoneOf(AttachmentId attachment) {
        return stoppedAttachments.stream()
                .filter(stone -> stone.attachmentId().equals(attachment))
                .findFirst();
    }

    /** What the attachment's stop was answered with, which every repeat must be too. */
    public Optional<Outcome.Stopped> answerTo(AttachmentId attachment) {
        return tombstoneOf(attachment)
                .map(Tombstone::answer)
                .map(answer -> new Outcome.Stopped(answer.clean(), answer.faults(), answer.drops()));
    }

    public VolumeRecord raisedTo(Epoch other) {
        return epoch.isBefore(other)
                ? new VolumeRecord(other, deletedReplicas, stoppedAttachments, exports, engine, ended)
                : this;
    }

    /** Stores how a stop ended. The attachment has had its tombstone since the stop was admitted. */
    public VolumeRecord answered(AttachmentId attachment, Outcome.Stopped outcome) {
        StopResult answer = new StopResult(outcome.clean(), outcome.faults(), outcome.drops());
        List<Tombstone> stones = stoppedAttachments.stream()
                .map(stone -> stone.attachmentId().equals(attachment)
                        ? new Tombstone(attachment, stone.epoch(), answer)
                        : stone)
                .toList();
        return new VolumeRecord(epoch, deletedReplicas, stones, exports, engine, ended);
    }

    VolumeRecord exporting(ExportStart start) {
        return new VolumeRecord(
                epoch, deletedReplicas, stoppedAttachments, plus(exportsBut(start.replicaId()), start), engine, ended);
    }

    VolumeRecord starting(EngineStart start) {
        return new VolumeRecord(epoch, deletedReplicas, stoppedAttachments, exports, start, ended);
    }

    VolumeRecord deleting(ReplicaId replica) {
        return deletedReplicas.contains(replica)
                ? this
                : new VolumeRecord(
                        epoch,
                        newest(plus(deletedReplicas, replica)),
                        stoppedAttachments,
                        exportsBut(replica),
                        engine,
                        ended);
    }

    boolean hasUsed(ReplicaId replica) {
        return exportOf(replica).isPresent() || hasEnded(replica + "/create");
    }

    VolumeRecord using(ReplicaId replica) {
        return hasUsed(replica) ? this : ending(replica + "/create");
    }

    boolean hasEnded(String key) {
        return ended != null && ended.contains(key);
    }

    VolumeRecord ending(String key) {
        List<String> kept = newest(plus(ended == null ? List.of() : ended, key));
        return hasEnded(key)
                ? this
                : new VolumeRecord(epoch, deletedReplicas, stoppedAttachments, exports, engine, kept);
    }

    VolumeRecord stopping(AttachmentId attachment) {
        if (tombstoneOf(attachment).isPresent()) {
            return this;
        }
        List<Tombstone> stones = new ArrayList<>(stoppedAttachments);
        stones.subList(0, Math.max(0, stones.size() + 1 - TOMBSTONES_KEPT))
                .removeIf(stone -> stone.answer() != null && stone.epoch().isBefore(epoch));
        stones.add(new Tombstone(attachment, epoch, null));
        return new VolumeRecord(epoch, deletedReplicas, stones, exports, engine, ended);
    }

    private List<ExportStart> exportsBut(ReplicaId replica) {
        return exports.stream()
                .filter(start -> !start.replicaId().equals(replica))
                .toList();
    }

    private static <T> List<T> newest(List<T> all) {
        return all.subList(Math.max(0, all.size() - ENDED_KEPT), all.size());
    }

    private static <T> List<T> plus(List<T> list, T last) {
        return Stream.concat(list.stream(), Stream.of(last)).toList();
    }
}
