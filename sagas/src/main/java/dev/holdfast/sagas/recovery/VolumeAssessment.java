package dev.holdfast.sagas.recovery;

import dev.holdfast.aggregates.volume.state.OutlineFold;
import dev.holdfast.commands.event.RecoveryEvent.VolumeAdopted;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.recovery.Holding;
import dev.holdfast.commands.recovery.RecordPosition;
import dev.holdfast.commands.recovery.RecoveryAction;
import dev.holdfast.commands.recovery.ReplicaFiles;
import dev.holdfast.commands.recovery.VolumeOutline;
import dev.holdfast.commands.recovery.VolumeOutline.Client;
import dev.holdfast.commands.recovery.VolumeOutline.Copy;
import dev.holdfast.commands.recovery.VolumeOutline.Stage;
import dev.holdfast.commands.recovery.VolumeOutline.Trust;
import dev.holdfast.commands.recovery.VolumeRecoveryRecord;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Placement;
import dev.holdfast.commands.volume.VolumeKind;
import dev.holdfast.commands.volume.VolumeSpec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of a volume's replicas are in sync. It is a plain function of the history and the nodes' reports.
 *
 * <p>A node stores a recovery record before it acts on an order, and the record is no older than the order. So no order past the
 * newest record has had any effect, and the volume is just as if its log had ended there: that record's in-sync replicas have
 * every write. Nothing is inferred from epochs, times or files, which cannot tell a member from a copy that was cut short.
 *
 * <p>The newest recovery record is certain to be among the reports only if they include every node that could have gone on without
 * the others: those of its in-sync, pending and salvageable replicas, and that of its engine.
 */
final class VolumeAssessment {
    /** What one node records of the volume. */
    record Evidence(NodeRecords from, Holding holding) {
        boolean isInPool() {
            return from.description().disks().stream()
                    .filter(disk -> disk.kind() == VolumeKind.LOCAL)
                    .anyMatch(pool -> holding.replicas().stream()
                            .anyMatch(found -> found.diskId().equals(pool.id())));
        }
    }

    private static final String NO_RECORD = "No recovery record says which replicas are in sync.";
    private static final String UNFILLED = "It was still being cloned or imported, so its content may be incomplete.";
    private static final String UNCONFIRMED =
            "Its set of replicas was being changed, and its engine had yet to say which of them have every write.";
    private static final String FORKED =
            "It went on both before and after a restore that went unnoticed, so its replicas may each have writes that the others lack.";

    private final VolumeId id;
    private final HistoryState history;
    private final RecoveryMembership membership;
    private final List<Evidence> evidence;
    private final OutlineFold logged;

    VolumeAssessment(VolumeId id, HistoryState history, RecoveryMembership membership, List<Evidence> evidence) {
        this.id = id;
        this.history = history;
        this.membership = membership;
        this.evidence = evidence;
        this.logged = history.volumes().getOrDefault(id, OutlineFold.BLANK);
    }

    /** Empty for a volume that is to be left off the record. Its files, if it has any, are then never touched. */
    Optional<VolumeDecision> decide(Instant now) {
        Optional<VolumeRecoveryRecord> volumeRecord = newestRecord();
        VolumeOutline basis = volumeRecord
                .map(VolumeRecoveryRecord::volume)
                .or(logged::outline)
                .orElse(null);
        RecordPosition mark = volumeRecord.map(VolumeRecoveryRecord::mark).orElse(logged.adoptedFrom());
        if (basis == null) {
            return history.isGone(id) || files().isEmpty()
                    ? Optional.empty()
                    : Optional.of(undecided(nameless(now), null, NO_RECORD));
        } else if (volumeRecord.filter(this::isContradicted).isPresent() && !files().isEmpty()) {
            return Optional.of(undecided(basis, mark, FORKED));
        } else if (basis.stage() == Stage.DELETING) {
            return deleted(basis, mark);
        } else if (evidence.stream().anyMatch(each -> actedWithoutRecord(each, basis, volumeRecord.isEmpty()))) {
            return Optional.of(undecided(basis, mark, NO_RECORD));
        } else if (Objects.requireNonNullElse(basis.witnesses(), 0)
                        > basis.replicas().stream().filter(Copy::inSync).count()
                && !files().isEmpty()) {
            return Optional.of(undecided(basis, mark, UNCONFIRMED));
        } else if (basis.stage() == Stage.CREATING && basis.layoutOrPlain().source() != null) {
            // On a node that has not reported, it may have been finished and used since.
            return files().isEmpty() && basis.replicas().stream().noneMatch(this::isAway)
                    ? deleted(basis, mark)
                    : Optional.of(undecided(basis, mark, UNFILLED));
        }
        List<Copy> members = basis.replicas().stream()
                .filter(copy -> basis.stage() == Stage.CREATING
                        ? isHeld(copy) || !membership.hasReported(copy.node())
                        : copy.inSync())
                .filter(copy -> !membership.isRemoved(copy.node()))
                .toList();
        if (members.isEmpty() && files().isEmpty() && (basis.stage() == Stage.CREATING || !isInHistory())) {
            return deleted(basis, mark);
        }
        return Optional.of(adopted(basis, mark, members, volumeRecord.isPresent()));
    }

    /**
     * A recovery record that the history holds says nothing new. One from an earlier generation is from a line that a recovery has
     * left, and counts only if nothing has been built on that recovery: the volume is unknown, or that node's replica is still in sync, which no engine would have left it. */
    private Optional<VolumeRecoveryRecord> newestRecord() {
        return evidence.stream()
                .flatMap(each -> Stream.ofNullable(each.holding().note())
                        .filter(volumeRecord ->
                                !history.holds(volumeRecord.mark().eventId()))
                        .filter(volumeRecord -> volumeRecord.mark().generation() >= history.generation()
                                || (isOpenTo(each.from().node())
                                        && volumeRecord.mark().isAfter(logged.adoptedFrom()))))
                .max(Comparator.comparing(VolumeRecoveryRecord::mark, RecordPosition.AGE));
    }

    private boolean isOpenTo(NodeRef node) {
        return !isInHistory()
                || logged.outline()
                        .filter(outline -> outline.replicas().stream()
                                .anyMatch(copy -> copy.inSync() && copy.node().equals(node)))
                        .isPresent();
    }

    /**
     * Whether a node has a recovery record from the history that came after this one, which the history lacks. Then the restored log
     * has changed the volume too. A wrong clock can only make it ask a user.
     */
    private boolean isContradicted(VolumeRecoveryRecord lost) {
        return lost.mark().generation() >= history.generation()
                && evidence.stream()
                        .flatMap(each -> Stream.ofNullable(each.holding().note()))
                        .filter(volumeRecord ->
                                history.holds(volumeRecord.mark().eventId()))
                        .anyMatch(volumeRecord ->
                                volumeRecord.mark().position() >= lost.mark().position()
                                        || volumeRecord.time().isAfter(lost.time()));
    }

    /** A node may have lost its recovery record. What it did past the basis is then unknown. */
    private boolean actedWithoutRecord(Evidence each, VolumeOutline basis, boolean basisIsLog) {
        NodeRecords from = each.from();
        Holding holding = each.holding();
        VolumeRecoveryRecord own = holding.note();
        if (from.generation() < history.generation() && !isOpenTo(from.node())) {
            return false;
        }
        boolean newerEpoch = basis.epoch().isBefore(holding.epoch())
                && (own == null || own.volume().epoch().isBefore(holding.epoch()));
        boolean involved = !holding.replicas().isEmpty() || from.node().equals(basis.engineNode());
        boolean pastLog = Optional.ofNullable(from.lastActedOn())
                .filter(event -> !history.holds(event))
                .isPresent();
        return newerEpoch || (own == null && involved && pastLog && basisIsLog && logged.isBusy());
    }

    private VolumeDecision adopted(
            VolumeOutline basis, @Nullable RecordPosition mark, List<Copy> members, boolean fromRecord) {
        boolean usable = members.stream().anyMatch(this::isHeld);
        boolean faulted = basis.faulted() || !usable;
        Client client = Optional.ofNullable(basis.attachment())
                .filter(attachment -> !faulted && membership.hasReported(attachment.node()))
                .orElse(null);
        boolean uncleanStop = basis.attachment() != null && client == null;
        List<Copy> replicas = new ArrayList<>();
        for (Copy member :
                members.stream().sorted(Comparator.comparing(Copy::trust)).toList()) {
            if (!usable || membership.hasReported(member.node())) {
                boolean mayDiffer = member.trust() == Trust.RESYNCING || uncleanStop;
                replicas.add(member.as(mayDiffer && !replicas.isEmpty() ? Trust.RESYNCING : Trust.IN_SYNC));
            }
        }
        basis.replicas().stream()
                .filter(copy -> !members.contains(copy) && isHeld(copy))
                .forEach(copy -> replicas.add(copy.as(Trust.FAILED)));
        VolumeOutline outline = outline(basis, Stage.READY, faulted, replicas, client);
        if (!fromRecord && isAtRest(basis, outline)) {
            return new VolumeDecision(
                    RecoveryAction.KEEP, new VolumeAdopted(outline, mark, List.of(), "The history is right about it."));
        }
        String detail = (fromRecord
                        ? "The nodes' recovery record of epoch " + basis.epoch() + " is newer than the history."
                        : "The history has its newest state.")
                + (uncleanStop ? " Its attachment ends." : "");
        RecoveryAction action = members.isEmpty() ? RecoveryAction.SALVAGE : RecoveryAction.WAIT;
        return new VolumeDecision(
                faulted ? action : RecoveryAction.ADOPT, new VolumeAdopted(outline, mark, unheard(basis), detail));
    }

    private boolean isAtRest(VolumeOutline basis, VolumeOutline adopted) {
        return !logged.isBusy()
                && unheard(basis).isEmpty()
                && adopted.epoch().equals(basis.epoch().next())
                && adopted.faulted() == basis.faulted()
                && adopted.replicas().size() == basis.replicas().size();
    }

    private List<NodeRef> unheard(VolumeOutline basis) {
        return Stream.concat(
                        basis.replicas().stream()
                                .filter(copy -> copy.trust() != Trust.FAILED || copy.lastInSync() != null)
                                .map(Copy::node),
                        Stream.ofNullable(basis.engineNode()))
                .filter(node -> !membership.hasReported(node))
                .distinct()
                .toList();
    }

    private Optional<VolumeDecision> deleted(VolumeOutline basis, @Nullable RecordPosition mark) {
        List<Copy> replicas = basis.replicas().stream()
                .filter(copy -> !membership.isRemoved(copy.node()))
                .map(copy -> copy.as(Trust.FAILED))
                .toList();
        String detail = basis.stage() == Stage.DELETING
                ? "Its deletion had been asked for."
                : "None of its replicas was ever made.";
        return logged.outline()
                .map(unused -> new VolumeDecision(
                        RecoveryAction.DELETE,
                        new VolumeAdopted(
                                outline(basis, Stage.DELETING, false, replicas, null), mark, List.of(), detail)));
    }

    /** No replica counts as in sync. Each can be salvaged, which a user has to ask for. */
    private VolumeDecision undecided(VolumeOutline basis, @Nullable RecordPosition mark, String why) {
        Stream<Copy> away = basis.replicas().stream()
                .filter(copy -> (copy.inSync() || basis.stage() == Stage.CREATING) && isAway(copy))
                .map(copy -> new Copy(copy.placement(), Trust.FAILED, basis.epoch()));
        List<Copy> replicas = Stream.concat(files().stream(), away).toList();
        String detail = why + " They were last served in these epochs: "
                + replicas.stream()
                        .map(copy -> copy.node() + " in " + copy.lastInSync())
                        .collect(Collectors.joining(", "))
                + ". One that was the target of a rebuild may be a partial copy.";
        return new VolumeDecision(
                RecoveryAction.SALVAGE,
                new VolumeAdopted(outline(basis, Stage.READY, true, replicas, null), mark, unheard(basis), detail));
    }

    private VolumeOutline nameless(Instant now) {
        Size size = evidence.stream()
                .flatMap(each -> each.holding().replicas().stream())
                .map(ReplicaFiles::sizeBytes)
                .findFirst()
                .orElseThrow();
        boolean local = evidence.stream().anyMatch(Evidence::isInPool);
        VolumeSpec spec = local
                ? new VolumeSpec(size, 1, Map.of(), List.of(), VolumeKind.LOCAL)
                : new VolumeSpec(size, Math.min(files().size(), VolumeSpec.MAX_REPLICA_COUNT), Map.of(), List.of());
        return new VolumeOutline(
                id,
                new VolumeName(id.value()),
                spec,
                now,
                Stage.READY,
                Epoch.FIRST,
                true,
                List.of(),
                null,
                null,
                null,
                null,
                null);
    }

    private VolumeOutline outline(
            VolumeOutline basis, Stage stage, boolean faulted, List<Copy> replicas, @Nullable Client client) {
        Epoch highest = Stream.of(
                        Stream.of(basis.epoch()),
                        logged.outline().map(VolumeOutline::epoch).stream(),
                        evidence.stream().map(each -> each.holding().epoch()))
                .flatMap(epochs -> epochs)
                .max(Comparator.comparingLong(Epoch::value))
                .orElseThrow();
        return new VolumeOutline(
                id,
                basis.name(),
                basis.spec(),
                basis.createdAt(),
                stage,
                highest.next(),
                faulted,
                List.copyOf(replicas),
                client,
                client == null ? null : client.node(),
                basis.layout(),
                basis.witnesses(),
                basis.disputes());
    }

    /** Every replica whose files a node has reported. */
    private List<Copy> files() {
        return evidence.stream()
                .flatMap(each -> each.holding().replicas().stream()
                        .map(found -> new Copy(
                                new Placement(found.replicaId(), each.from().node(), found.diskId()),
                                Trust.FAILED,
                                Objects.requireNonNullElse(found.lastServed(), Epoch.FIRST))))
                .toList();
    }

    private boolean isHeld(Copy copy) {
        return files().stream()
                .anyMatch(file ->
                        file.placement().replicaId().equals(copy.placement().replicaId())
                                && file.node().equals(copy.node()));
    }

    private boolean isAway(Copy copy) {
        return !membership.hasReported(copy.node()) && !membership.isRemoved(copy.node());
    }

    private boolean isInHistory() {
        return history.isGone(id) || logged.outline().isPresent();
    }
}
