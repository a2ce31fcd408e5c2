package dev.holdfast.aggregates.volume.attachment;

import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.Attachment;
import dev.holdfast.aggregates.volume.state.Lifecycle;
import dev.holdfast.aggregates.volume.state.Permit;
import dev.holdfast.aggregates.volume.state.Replica;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.event.VolumeEvent.IoHeld;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.order.Drops;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.EngineTerms;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Order;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Granting an engine its permit, and learning what it has done with it. No new engine is ordered, and no faulted volume recovers, while the
 * last permit is open.
 */
public final class PermitRules {
    private PermitRules() {}

    /** For an engine with these members. A drop is only safe if every member can store it, and only of use to a client. */
    public static EngineTerms termsFor(Volume volume, List<Endpoint> members) {
        boolean mayDrop = volume.clientAttachment().isPresent()
                && members.size() >= Permit.LEAST_MEMBERS
                && members.stream().allMatch(Endpoint::hasStateRecord);
        List<ReplicaId> away = volume.rejoinable().causes().keySet().stream()
                .filter(id -> members.size() < volume.present().spec().replicaCount()
                        && members.stream()
                                .noneMatch(member -> member.replicaId().equals(id)))
                .toList();
        return new EngineTerms(mayDrop, away, volume.scrubbing().disputes());
    }

    /** Records the drops that are news. {@code before} is the permit as it was before the word of them came, which may have closed it. */
    public static void learn(VolumeChange change, Permit before, @Nullable Drops drops) {
        List<Fault> news = before.newsIn(drops).stream()
                .filter(fault -> change.volume()
                        .replicas()
                        .find(fault.replicaId())
                        .filter(replica -> replica.standing() != Replica.Standing.DISCARDED)
                        .isPresent())
                .toList();
        if (!news.isEmpty()) {
            FailureRules.drop(change, news);
        }
        if (before.isOpen()
                && !change.volume().permit().isOpen()
                && change.volume().is(Lifecycle.Stage.READY)) {
            FailureRules.awaitRecovery(change);
        }
    }

    /** Asks the engine itself, if the exports that may yet come cannot close its permit. */
    static void revokeIfNeeded(VolumeChange change, boolean exportsAreLate) {
        Volume volume = change.volume();
        Permit permit = volume.permit();
        Attachment attachment = volume.attachment().orElseThrow();
        Set<ReplicaId> possible = new HashSet<>(permit.settled());
        if (!exportsAreLate) {
            volume.orders().of(Order.ExportReplica.class).forEach(export -> possible.add(export.replicaId()));
        }
        if (permit.isOpen()
                && possible.size() < permit.needed()
                && attachment.id().equals(permit.attachment())
                && volume.orders().of(Order.RevokePermit.class).isEmpty()) {
            change.order(attachment.node(), new Order.RevokePermit(volume.id(), volume.epoch(), attachment.id()));
        }
    }

    /**
     * The engine is gone, so only records can close its permit. Replicas that the log has given up on since then have missed nothing, and
     * are asked too. Without them, the volume would be faulted while its client could wait.
     */
    static void awaitWitnesses(VolumeChange change) {
        Volume volume = change.volume();
        Permit permit = volume.permit();
        if (!permit.isOpen()) {
            return;
        }
        List<Replica> members = volume.replicas().all().stream()
                .filter(replica -> volume.replicas().stillWhole().contains(replica.id())
                        && permit.members().contains(replica.id())
                        && !permit.settled().contains(replica.id()))
                .toList();
        Attachment attachment = volume.attachment().orElseThrow();
        boolean waits = !members.isEmpty()
                || !volume.orders().of(Order.ExportReplica.class).isEmpty();
        if (waits && attachment.announced() && !attachment.held()) {
            change.lead(new IoHeld(attachment.id(), attachment.node()));
        }
        if (!members.isEmpty()) {
            Reason reason = change.reason(
                    Reason.Code.OVERTAKEN, "The engine is gone, and the other replicas may lack its last writes.");
            members.forEach(member -> FailureRules.reinstate(change, member, reason));
            ReconfigureRules.reconfigure(change);
        }
    }

    /** With too few witnesses, any of the engine's members may be the one that has every write. */
    static void faultIfOpen(VolumeChange change) {
        Volume volume = change.volume();
        if (volume.permit().isOpen() && volume.is(Lifecycle.Stage.READY)) {
            FailureRules.fault(change, List.of(), doubt(volume));
        }
    }

    public static String doubt(Volume volume) {
        Permit permit = volume.permit();
        return "Its engine may have gone on without a replica. It takes %d replicas to tell, and %d of them answered."
                .formatted(permit.needed(), permit.settled().size());
    }
}
