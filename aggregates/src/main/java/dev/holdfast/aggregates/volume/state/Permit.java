package dev.holdfast.aggregates.volume.state;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.decision.Immutables;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.OrderEvent;
import dev.holdfast.commands.event.RebuildEvent;
import dev.holdfast.commands.event.ReplicaEvent;
import dev.holdfast.commands.event.VolumeEvent;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Drops;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.EngineTerms;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.order.ReplicaReport;
import dev.holdfast.commands.recovery.VolumeOutline;
import dev.holdfast.commands.value.Epoch;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The leave that the last engine had to drop replicas by itself. While it is open, a replica that is recorded as in sync may lack writes. It
 * closes when the engine has said that it drops no more, or when so many members have shown their state records that one of them belongs to
 * every majority.
 *
 * @param epoch the engine's. After a recovery it is the recovery's, and the engine is any earlier one.
 * @param attachment the engine's, which is absent after a recovery
 * @param members those that are not {@code dropped} have every write, even if they have failed since
 * @param needed how many {@link #settled} members close it. It is 0 once it is closed.
 */
public record Permit(
        Epoch epoch,
        @Nullable AttachmentId attachment,
        Set<ReplicaId> members,
        int needed,
        Set<ReplicaId> witnesses,
        Set<ReplicaId> dropped) {
    static final Permit NONE = new Permit(Epoch.FIRST, null, Set.of(), 0, Set.of(), Set.of());

    /** With two, the only majority is both. */
    public static final int LEAST_MEMBERS = 3;

    /** One more than a strict majority leaves out. */
    public static int witnessesAmong(int seats) {
        return seats - seats / 2;
    }

    static Permit recovered(VolumeOutline outline) {
        List<ReplicaId> members = outline.replicas().stream()
                .filter(VolumeOutline.Copy::inSync)
                .map(copy -> copy.placement().replicaId())
                .toList();
        int needed = Math.min(members.size(), Objects.requireNonNullElse(outline.witnesses(), 0));
        return needed == 0 ? NONE : new Permit(outline.epoch(), null, ordered(members), needed, Set.of(), Set.of());
    }

    public boolean isOpen() {
        return settled().size() < needed;
    }

    /**
     * The members that are in no majority that the log does not know of: those that have shown their records, and those that the engine is known
     * to have dropped. After a recovery, a drop may be an earlier engine's.
     */
    public Set<ReplicaId> settled() {
        Set<ReplicaId> settled = new HashSet<>(witnesses);
        if (attachment != null) {
            dropped.stream().filter(members::contains).forEach(settled::add);
        }
        return settled;
    }

    /** Those of the drops that it does not know of yet, if they are its engine's. */
    public List<Fault> newsIn(@Nullable Drops drops) {
        return drops == null
                        || !isOpen()
                        || (attachment != null && drops.epoch().isBefore(epoch))
                ? List.of()
                : drops.faults().stream()
                        .filter(fault -> members.contains(fault.replicaId()) && !dropped.contains(fault.replicaId()))
                        .toList();
    }

    /** The drops that an answer tells of, if it is the engine's own word or that of a member whose export the engine has lost. */
    public @Nullable Drops dropsIn(Order order, OrderEvent.OrderAnswered answer) {
        if (order instanceof Order.OnReplica about) {
            return isWitness(about, answer.replica())
                    ? requireNonNull(answer.replica()).drops()
                    : null;
        } else if (answer.outcome() instanceof Outcome.Stopped stopped && order instanceof Order.StopAttachment stop) {
            return stop.attachmentId().equals(attachment) ? stopped.drops() : null;
        }
        return answer.outcome() instanceof Outcome.Revoked revoked ? revoked.drops() : null;
    }

    Permit on(Event event, Volume before) {
        if (event instanceof OrderEvent.OrderIssued issued) {
            return issued(issued.order(), before);
        } else if (event instanceof OrderEvent.OrderAnswered answered) {
            return before.orders()
                    .find(answered.orderId())
                    .map(open -> answered(open.order(), answered))
                    .orElse(this);
        } else if (event instanceof ReplicaEvent.ReplicaFailed failed && failed.happenedAt() != null) {
            return new Permit(
                    epoch, attachment, members, needed, witnesses, Immutables.with(dropped, failed.replicaId()));
        } else if (event instanceof RebuildEvent.RebuildCompleted completed) {
            return joinedBy(completed.target().replicaId());
        } else if (event instanceof ReplicaEvent.ReplicaRejoined rejoined) {
            return joinedBy(rejoined.replicaId());
        }
        return event instanceof VolumeEvent.VolumeSalvaged ? NONE : this;
    }

    /** No client can write before it has been given the URI. A newcomer has its seat from when the engine may have taken it in. */
    private Permit issued(Order order, Volume before) {
        if (order instanceof Order.StartEngine start) {
            return before.attachment().filter(Attachment::announced).isPresent() ? grantedBy(start) : NONE;
        } else if (order instanceof Order.Joining join
                && EngineTerms.orNone(join.terms()).mayDrop()) {
            List<ReplicaId> present =
                    before.replicas().inSync().stream().map(Replica::id).toList();
            return new Permit(
                    join.epoch(),
                    join.attachmentId(),
                    ordered(present),
                    witnessesAmong(present.size() + 1),
                    Set.of(),
                    Set.of());
        }
        return this;
    }

    private Permit answered(Order order, OrderEvent.OrderAnswered answer) {
        if (order instanceof Order.StartEngine start) {
            return answer.outcome() instanceof Outcome.Started && !isOpen() ? grantedBy(start) : this;
        } else if (order instanceof Order.OnReplica about) {
            return isOpen() && isWitness(about, answer.replica())
                    ? new Permit(
                            epoch, attachment, members, needed, Immutables.with(witnesses, about.replicaId()), dropped)
                    : this;
        }
        return dropsIn(order, answer) == null ? this : new Permit(epoch, attachment, members, 0, witnesses, dropped);
    }

    /**
     * A record with a later epoch has been made anew, and knows nothing. A recovery takes any answer, since it cannot tell whether there was
     * an engine that kept records.
     */
    private boolean isWitness(Order.OnReplica order, @Nullable ReplicaReport report) {
        if (report == null
                || !members.contains(order.replicaId())
                || !(order instanceof Order.ExportReplica || order instanceof Order.WithdrawExport)) {
            return false;
        }
        Drops drops = report.drops();
        return attachment == null
                ? !order.epoch().isBefore(epoch) && report.contents() == null
                : epoch.isBefore(order.epoch()) && drops != null && !epoch.isBefore(drops.epoch());
    }

    private Permit joinedBy(ReplicaId newcomer) {
        return isOpen()
                ? new Permit(epoch, attachment, Immutables.with(members, newcomer), needed, witnesses, dropped)
                : NONE;
    }

    private static Permit grantedBy(Order.StartEngine start) {
        List<ReplicaId> members =
                start.replicas().stream().map(Endpoint::replicaId).toList();
        return EngineTerms.orNone(start.terms()).mayDrop()
                ? new Permit(
                        start.epoch(),
                        start.attachmentId(),
                        ordered(members),
                        witnessesAmong(members.size()),
                        Set.of(),
                        Set.of())
                : NONE;
    }

    private static Set<ReplicaId> ordered(List<ReplicaId> ids) {
        return Collections.unmodifiableSet(new LinkedHashSet<>(ids));
    }
}
