package dev.holdfast.sagas.recovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.holdfast.commands.NodeCommand.DescribeNode;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.ClusterEvent.ClusterFounded;
import dev.holdfast.commands.event.ClusterEvent.NodeAdmitted;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.event.RecoveryEvent.ClusterRecovered;
import dev.holdfast.commands.event.RecoveryEvent.VolumeAdopted;
import dev.holdfast.commands.event.VolumeEvent.CreateRequested;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.recovery.ClusterOutline;
import dev.holdfast.commands.recovery.ClusterRecoveryRecord;
import dev.holdfast.commands.recovery.HistorySource;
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
import dev.holdfast.commands.snapshot.VolumeSource;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Placement;
import dev.holdfast.commands.volume.VolumeSpec;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The cases that simulated histories do not have: memberships, names, missing recovery records, and a recovery after a recovery. */
final class RecoveryDecisionTest {
    private final Ids ids = new Ids(new Random(1));
    private final ClusterId cluster = ClusterId.next(ids);
    private final VolumeId volume = VolumeId.next(ids);
    private final NodeRef a = node("a");
    private final NodeRef b = node("b");
    private final NodeRef c = node("c");
    private final Copy onA = copy(a);
    private final Copy onB = copy(b);
    private final Set<EventId> sought = new HashSet<>();
    private final HistoryState history = new HistoryState(sought);

    RecoveryDecisionTest() {
        log(AggregateType.CLUSTER, "cluster", new ClusterFounded(cluster, Settings.DEFAULTS));
    }

    @Test
    void theHighestEpochDoesNotMakeAPartialCopyInSync() {
        Copy target = onB.as(Trust.PENDING);
        VolumeDecision decided = only(
                report(a, holding(volumeRecord(1, 10, 4, onA, target), onA)),
                report(b, holding(volumeRecord(1, 12, 5, onA, target), target)));

        assertThat(decided.outline().replicas()).containsExactly(onA, onB.as(Trust.FAILED));
        assertThat(decided.outline().epoch()).isEqualTo(new Epoch(6));
    }

    @Test
    void withoutARecordNoReplicaIsInSyncAndNoneIsGivenUp() {
        VolumeDecision decided = only(report(a, bare(3, onA)), report(b, bare(2, onB)));

        assertThat(decided.action()).isEqualTo(RecoveryAction.SALVAGE);
        assertThat(decided.outline().name().value()).isEqualTo(volume.value());
        assertThat(decided.outline().replicas()).hasSize(2).noneMatch(Copy::inSync);
        assertThat(decided.adoption().detail()).contains("a in 3, b in 2");
    }

    @Test
    void anUnfinishedImportIsDeletedOnlyOnceItsNodeHasSaidThatItHoldsNothing() {
        log(
                AggregateType.VOLUME,
                volume.value(),
                new CreateRequested(
                        volume,
                        new VolumeName("data"),
                        Size.mebibytes(1),
                        1,
                        Map.of(),
                        List.of(),
                        List.of(onA.placement()),
                        VolumeSource.IMAGE,
                        null,
                        null));

        VolumeDecision unheard = only(new NodeRecords(cluster, description(b), null, null, List.of()));
        VolumeDecision heard = only(new NodeRecords(cluster, description(a), null, null, List.of()));

        assertThat(unheard.action()).isEqualTo(RecoveryAction.SALVAGE);
        assertThat(unheard.outline().replicas()).extracting(Copy::placement).containsExactly(onA.placement());
        assertThat(unheard.adoption().unheard()).containsExactly(a);
        assertThat(heard.action()).isEqualTo(RecoveryAction.DELETE);
    }

    @Test
    void anEpochThatNoRecordAccountsForVoidsAnOlderRecord() {
        assertThat(only(report(a, holding(volumeRecord(1, 10, 2, onA, onB), onA)), report(b, bare(3, onB)))
                        .action())
                .isEqualTo(RecoveryAction.SALVAGE);
    }

    @Test
    void anAttachmentOnAnAbsentNodeEndsUncleanlyAndNeedsConsent() {
        VolumeOutline plain = outline(volume, 0, 2, false, onA, onB);
        VolumeRecoveryRecord volumeRecord = new VolumeRecoveryRecord(
                mark(1, 10),
                Instant.EPOCH,
                new VolumeOutline(
                        volume,
                        plain.name(),
                        plain.spec(),
                        plain.createdAt(),
                        Stage.READY,
                        plain.epoch(),
                        false,
                        plain.replicas(),
                        new Client(AttachmentId.next(ids), c, "uri", false),
                        c,
                        null,
                        null,
                        null));
        RecoveryDecision decision =
                propose(Set.of(c.name()), report(a, holding(volumeRecord, onA)), report(b, holding(volumeRecord, onB)));

        assertThat(decision.volumes().get(0).outline().attachment()).isNull();
        assertThat(decision.volumes().get(0).outline().replicas()).containsExactly(onA, onB.as(Trust.RESYNCING));
        assertThat(decision.risksLoss()).isTrue();
        assertThat(decision.obstacles(HistorySource.DISKS)).isEmpty();
    }

    @Test
    void aNodeThatReturnsLateDoesNotTurnBackAVolumeThatHasGoneOn() {
        recovered(outline(volume, 0, 3, false, onA), mark(1, 10));
        RecoveryDecision decision =
                propose(Set.of(), report(a, bare(3, onA)), report(b, holding(volumeRecord(1, 99, 9, onB), onB)));

        assertThat(decision.volumes().get(0).outline().replicas()).containsExactly(onA);
        assertThat(decision.volumes().get(0).outline().epoch()).isEqualTo(new Epoch(10));
        assertThat(decision.generation()).isEqualTo(3);
    }

    @Test
    void aVolumeThatWaitsForLateNodesTakesTheirRecordOnlyIfItIsNewerThanTheAdoptedOne() {
        recovered(outline(volume, 0, 3, true, onA, onB), mark(1, 10));
        Copy onC = copy(c);
        Holding older = holding(volumeRecord(1, 5, 1, onA, onC), onA);

        assertThat(only(report(a, older), report(b, holding(volumeRecord(1, 20, 4, onA.as(Trust.FAILED), onB), onB)))
                        .outline()
                        .replicas())
                .containsExactly(onB, onA.as(Trust.FAILED));
        assertThat(only(report(a, older), report(c, holding(volumeRecord(1, 5, 1, onA, onC), onC)))
                        .outline()
                        .replicas())
                .containsExactly(onA);
    }

    @Test
    void aReplicaThatWentOnAloneIsNotLeftInSyncBesideOneThatCameBackFirst() {
        recovered(outline(volume, 0, 3, false, onA, onB), mark(1, 10));
        VolumeDecision decided = only(
                report(a, bare(3, onA)), report(b, holding(volumeRecord(1, 20, 4, onA.as(Trust.FAILED), onB), onB)));
        assertThat(decided.outline().replicas()).containsExactly(onB, onA.as(Trust.FAILED));
    }

    @Test
    void aVolumeThatAlsoWentOnAfterAnUnnoticedRestoreIsLeftToTheUser() {
        VolumeOutline here = outline(volume, 0, 2, false, onA);
        RecordPosition held = new RecordPosition(
                1, 2, log(AggregateType.VOLUME, volume.value(), new VolumeAdopted(here, null, List.of(), "")));
        NodeRecords lost = report(b, holding(volumeRecord(1, 50, 7, onA.as(Trust.FAILED), onB), onB));

        VolumeDecision before =
                only(report(a, holding(new VolumeRecoveryRecord(held, Instant.ofEpochSecond(49), here), onA)), lost);
        VolumeDecision after =
                only(report(a, holding(new VolumeRecoveryRecord(held, Instant.ofEpochSecond(51), here), onA)), lost);

        assertThat(before.outline().replicas()).containsExactly(onB, onA.as(Trust.FAILED));
        assertThat(after.action()).isEqualTo(RecoveryAction.SALVAGE);
        assertThat(after.outline().replicas())
                .hasSize(2)
                .noneMatch(Copy::inSync)
                .allMatch(copy -> copy.lastInSync() != null);
    }

    @Test
    void anUndecidedVolumeKeepsAnAbsentNodesReplicaToChooseFromAndNeedsConsent() {
        Copy onC = copy(c);
        VolumeDecision decided =
                only(report(a, holding(volumeRecord(1, 10, 2, onA, onB, onC), onA)), report(b, bare(3, onB)));
        assertThat(decided.outline().replicas()).contains(new Copy(onC.placement(), Trust.FAILED, new Epoch(2)));
        assertThat(decided.adoption().unheard()).containsExactly(c);
    }

    @Test
    void anAbsentNodeWhoseReplicaMayHaveBeenSalvagedNeedsConsent() {
        Copy failed = new Copy(onB.placement(), Trust.FAILED, new Epoch(1));
        assertThat(only(report(a, holding(volumeRecord(1, 10, 2, onA, failed), onA)))
                        .adoption()
                        .unheard())
                .containsExactly(b);
    }

    @Test
    void theOlderOfTwoVolumesWithOneNameGoesByItsId() {
        VolumeId newer = VolumeId.next(ids);
        RecoveryDecision decision = propose(
                Set.of(),
                report(a, holding(volumeRecord(1, 10, 1, onA), onA)),
                report(
                        b,
                        holding(
                                new VolumeRecoveryRecord(mark(1, 20), Instant.EPOCH, outline(newer, 60, 1, false, onB)),
                                onB)));

        assertThat(decision.volumes())
                .extracting(
                        decided -> decided.outline().name().value(),
                        decided -> decided.outline().id())
                .containsExactly(tuple("data", newer), tuple(volume.value(), volume));
    }

    @Test
    void theNewestClusterRecordSaysWhoHasToReportAndWhoWasRemoved() {
        log(AggregateType.CLUSTER, "cluster", new NodeAdmitted(b));
        ClusterRecoveryRecord outline = new ClusterRecoveryRecord(
                mark(1, 30),
                new ClusterOutline(Settings.DEFAULTS, List.of(a, c), List.of(b.id()), null, List.of(), null, null),
                null);
        RecoveryDecision decision = propose(
                Set.of(),
                new NodeRecords(cluster, description(a), null, outline, List.of()),
                report(b, holding(volumeRecord(1, 10, 1, onB), onB)));

        assertThat(decision.membership().outline().members()).containsExactly(a, c);
        assertThat(decision.membership().silent()).containsExactly(c);
        assertThat(decision.obstacles(HistorySource.DISKS))
                .singleElement()
                .asString()
                .startsWith("c has not reported");
        assertThat(decision.volumes()).isEmpty();
    }

    @Test
    void aNodeOfAnotherClusterIsAnObstacle() {
        assertThat(propose(Set.of(), new NodeRecords(ClusterId.next(ids), description(a), null, null, List.of()))
                        .obstacles(HistorySource.DISKS))
                .singleElement()
                .asString()
                .contains("not the cluster to recover");
    }

    @Test
    void theFingerprintChangesWithTheInSyncSet() {
        NodeRecords both = report(a, holding(volumeRecord(1, 10, 1, onA, onB), onA));
        String first = propose(Set.of(), both, report(b, bare(1, onB))).fingerprint();

        assertThat(propose(Set.of(), both, report(b, bare(1, onB))).fingerprint())
                .isEqualTo(first);
        assertThat(propose(Set.of(), both, report(b, holding(volumeRecord(1, 11, 1, onB), onB)))
                        .fingerprint())
                .isNotEqualTo(first);
    }

    private void recovered(VolumeOutline outline, RecordPosition from) {
        log(AggregateType.VOLUME, volume.value(), new VolumeAdopted(outline, from, List.of(), ""));
        log(
                AggregateType.CLUSTER,
                "cluster",
                new ClusterRecovered(2, HistorySource.DISKS, 1, "plan", List.of(), List.of(b)));
    }

    private EventId log(AggregateType type, String id, Event event) {
        EventId eventId = EventId.next(ids);
        sought.add(eventId);
        Origin origin = new Origin(Actor.HOLDFAST, Actor.HOLDFAST, OperationId.next(ids), null);
        history.add(new Logged(
                history.position() + 1, Instant.EPOCH, type, id, 0, new Recorded(eventId, null, origin, event)));
        return eventId;
    }

    private RecoveryDecision propose(Set<NodeName> without, NodeRecords... reports) {
        return RecoveryDecision.of(history, List.of(reports), without, 1, Instant.EPOCH);
    }

    private VolumeDecision only(NodeRecords... reports) {
        List<VolumeDecision> volumes = propose(Set.of(), reports).volumes();
        assertThat(volumes).hasSize(1);
        return volumes.get(0);
    }

    private NodeRecords report(NodeRef node, Holding holding) {
        return new NodeRecords(cluster, description(node), null, null, List.of(holding));
    }

    private static DescribeNode description(NodeRef node) {
        return new DescribeNode(node.id(), node.name(), "test", null, List.of(), List.of());
    }

    private static Holding holding(VolumeRecoveryRecord volumeRecord, Copy file) {
        return new Holding(
                volumeRecord.volume().id(),
                volumeRecord.volume().epoch(),
                volumeRecord,
                found(file, volumeRecord.volume().epoch()));
    }

    private Holding bare(long epoch, Copy file) {
        return new Holding(volume, new Epoch(epoch), null, found(file, new Epoch(epoch)));
    }

    private static List<ReplicaFiles> found(Copy file, Epoch served) {
        return List.of(
                new ReplicaFiles(file.placement().replicaId(), file.placement().diskId(), Size.mebibytes(1), served));
    }

    private VolumeRecoveryRecord volumeRecord(int generation, long position, long epoch, Copy... replicas) {
        return new VolumeRecoveryRecord(
                mark(generation, position),
                Instant.ofEpochSecond(position),
                outline(volume, 0, epoch, false, replicas));
    }

    private static VolumeOutline outline(
            VolumeId id, long createdSecond, long epoch, boolean faulted, Copy... replicas) {
        return new VolumeOutline(
                id,
                new VolumeName("data"),
                new VolumeSpec(Size.mebibytes(1), 2, Map.of(), List.of()),
                Instant.ofEpochSecond(createdSecond),
                Stage.READY,
                new Epoch(epoch),
                faulted,
                List.of(replicas),
                null,
                null,
                null,
                null,
                null);
    }

    private RecordPosition mark(int generation, long position) {
        return new RecordPosition(generation, position, EventId.next(ids));
    }

    private NodeRef node(String name) {
        return new NodeRef(NodeId.next(ids), new NodeName(name));
    }

    private Copy copy(NodeRef node) {
        return new Copy(new Placement(ReplicaId.next(ids), node, DiskId.next(ids)), Trust.IN_SYNC, null);
    }
}
