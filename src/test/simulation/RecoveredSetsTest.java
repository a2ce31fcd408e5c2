package simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.aggregates.decision.Decision;
import dev.holdfast.aggregates.decision.Request;
import dev.holdfast.aggregates.volume.VolumeRules;
import dev.holdfast.aggregates.volume.state.OutlineFold;
import dev.holdfast.aggregates.volume.state.Replica;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.NodeCommand.DescribeNode;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.ClusterEvent;
import dev.holdfast.commands.event.ClusterEvent.ClusterFounded;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.OrderEvent.OrderAnswered;
import dev.holdfast.commands.event.OrderEvent.OrderIssued;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.RebuildEvent.RebuildCompleted;
import dev.holdfast.commands.event.RebuildEvent.RebuildStarted;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaRejoined;
import dev.holdfast.commands.event.VolumeEvent.DeleteRequested;
import dev.holdfast.commands.event.VolumeEvent.VolumeSalvaged;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Order.CreateReplica;
import dev.holdfast.commands.order.Order.DeleteReplica;
import dev.holdfast.commands.order.Order.StartEngine;
import dev.holdfast.commands.recovery.Holding;
import dev.holdfast.commands.recovery.RecordPosition;
import dev.holdfast.commands.recovery.RecoveryAction;
import dev.holdfast.commands.recovery.ReplicaFiles;
import dev.holdfast.commands.recovery.VolumeOutline;
import dev.holdfast.commands.recovery.VolumeOutline.Copy;
import dev.holdfast.commands.recovery.VolumeRecoveryRecord;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.sagas.Sagas;
import dev.holdfast.sagas.recovery.HistoryState;
import dev.holdfast.sagas.recovery.NodeRecords;
import dev.holdfast.sagas.recovery.RecoveryDecision;
import dev.holdfast.sagas.recovery.VolumeDecision;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Recoveries from simulated histories full of faults. The database is lost at a random event, its backup ends at an earlier
 * one, some open orders have been acted on, and some nodes do not report. What is stale is told from the engines that ran,
 * not from any recovery record.
 */
final class RecoveredSetsTest {
    private static final int SEEDS = 40;
    private static final int RECOVERIES_PER_SEED = 25;

    private final Map<String, Integer> met = new TreeMap<>();

    @Test
    void noReplicaThatMissedAnEngineIsAdoptedAsInSyncUnlessThePlanWarnsOfIt() {
        for (long seed = 1; seed <= SEEDS; seed++) {
            List<Logged> log = Simulation.stormOf(seed);
            Random random = new Random(seed);
            for (int i = 0; i < RECOVERIES_PER_SEED; i++) {
                check(
                        "seed " + seed + ", recovery " + i,
                        log.subList(0, endOfDecision(log, random.nextInt(log.size()))),
                        random);
            }
        }
        assertThat(met)
                .as("cases that the check has to meet to mean anything")
                .containsKeys(
                        "stale file kept out",
                        "stale in the backup's set",
                        "stale with a warning",
                        "keep",
                        "adopt",
                        "wait",
                        "delete");
    }

    private void check(String what, List<Logged> log, Random random) {
        Disks disks = new Disks(log, random);
        List<Logged> backup = log.subList(0, random.nextBoolean() ? 1 : endOfDecision(log, random.nextInt(log.size())));
        List<NodeRecords> reports =
                disks.reports().stream().filter(unused -> random.nextInt(6) > 0).toList();
        HistoryState history =
                new HistoryState(reports.stream().flatMap(NodeRecords::eventIds).collect(Collectors.toSet()));
        backup.forEach(history::add);
        Map<VolumeId, OutlineFold> restored = outlined(backup);

        RecoveryDecision recovery = RecoveryDecision.of(history, reports, Set.of(), 1, Instant.EPOCH);
        // A removed node gets no more orders, so its epochs need not be passed.
        List<NodeRecords> ofMembers = reports.stream()
                .filter(report -> !recovery.membership()
                        .outline()
                        .removed()
                        .contains(report.node().id()))
                .toList();

        for (VolumeDecision decided : recovery.volumes()) {
            VolumeOutline outline = decided.outline();
            OutlineFold before = restored.getOrDefault(outline.id(), OutlineFold.BLANK);
            boolean stale = outline.replicas().stream().anyMatch(copy -> copy.inSync() && disks.isStale(copy));
            assertThat(stale && decided.adoption().unheard().isEmpty())
                    .as("%s takes a stale replica: %s", what, decided)
                    .isFalse();
            boolean mayBeUnfilled = outline.layoutOrPlain().source() != null
                    && (!disks.served.contains(outline.id())
                            || !decided.adoption().unheard().isEmpty());
            assertThat(decided.action() == RecoveryAction.SALVAGE
                            && !mayBeUnfilled
                            && !decided.adoption().detail().startsWith("Its set of replicas was being changed")
                            && !disks.givenUp.contains(outline.id()))
                    .as("%s needs a salvage: %s", what, decided)
                    .isFalse();
            assertThat(decided.action() == RecoveryAction.DELETE
                            && !disks.doomed.contains(outline.id())
                            && disks.served.contains(outline.id())
                            && decided.adoption().unheard().isEmpty())
                    .as("%s deletes a volume that was in use: %s", what, decided)
                    .isFalse();
            assertThat(ofMembers.stream()
                            .flatMap(report -> report.volumes().stream())
                            .filter(holding -> holding.volumeId().equals(outline.id())))
                    .allMatch(holding -> holding.epoch().isBefore(outline.epoch()));
            assertAdopted(what, before, decided, random);

            count(TypeNames.spell(decided.action()), true);
            count("stale with a warning", stale);
            count(
                    "stale file kept out",
                    outline.replicas().stream().anyMatch(copy -> !copy.inSync() && disks.isStale(copy)));
            count(
                    "stale in the backup's set",
                    before.outline().stream()
                            .flatMap(old -> old.replicas().stream())
                            .anyMatch(copy -> copy.inSync() && disks.isStale(copy)));
        }
    }

    /** From whatever state the backup left, the aggregate ends with the planned set, and with nothing of before still open. */
    private static void assertAdopted(String what, OutlineFold before, VolumeDecision decided, Random random) {
        VolumeRules rules = new VolumeRules();
        Decision decision = rules.decide(
                before.volume(),
                new VolumeCommand.AdoptVolume(decided.adoption()),
                new Request(Origin.of(Actor.HOLDFAST), null, new Ids(random), Sagas.FLOWS));
        Volume after = before.volume();
        for (Recorded recorded : decision.events()) {
            after = rules.evolve(after, recorded);
        }
        assertThat(decision.reply()).as(what).isInstanceOf(Reply.Accepted.class);
        assertThat(after.replicas().inSync().stream().map(Replica::placement))
                .as(what)
                .containsExactlyInAnyOrderElementsOf(decided.outline().replicas().stream()
                        .filter(Copy::inSync)
                        .map(Copy::placement)
                        .toList());
        assertThat(after.orders().byId().keySet())
                .as(what)
                .noneMatch(before.volume().orders().byId()::containsKey);
        assertThat(after.operations().byId().keySet())
                .as(what)
                .noneMatch(before.volume().operations().byId()::containsKey);
    }

    private void count(String what, boolean happened) {
        if (happened) {
            met.merge(what, 1, Integer::sum);
        }
    }

    /** A decision's events are committed together. Those of one aggregate at one instant stand for it here. */
    private static int endOfDecision(List<Logged> log, int index) {
        int end = index + 1;
        while (end < log.size()
                && log.get(end).aggregateId().equals(log.get(index).aggregateId())
                && log.get(end).time().equals(log.get(index).time())) {
            end++;
        }
        return end;
    }

    private static Map<VolumeId, OutlineFold> outlined(List<Logged> log) {
        Map<VolumeId, OutlineFold> volumes = new HashMap<>();
        log.stream()
                .filter(logged -> logged.aggregateType() == AggregateType.VOLUME)
                .forEach(logged -> volumes.compute(
                        new VolumeId(logged.aggregateId()),
                        (id, old) -> (old == null ? OutlineFold.BLANK : old).on(logged)));
        return volumes;
    }

    /** What the nodes hold at the log's end. Each has only the recovery record that came with its last order, which is the least it may have. */
    private static final class Disks {
        final Set<VolumeId> doomed = new HashSet<>();
        final Set<VolumeId> served = new HashSet<>();
        final Set<VolumeId> givenUp = new HashSet<>();
        private final Set<ReplicaId> stale = new HashSet<>();
        private final Map<NodeRef, Map<VolumeId, Holding>> nodes = new LinkedHashMap<>();
        private final Map<VolumeId, OutlineFold> volumes = new HashMap<>();
        private final ClusterId cluster;

        Disks(List<Logged> log, Random random) {
            cluster = ((ClusterFounded) log.get(0).event()).clusterId();
            Set<OrderId> answered = log.stream()
                    .map(Logged::event)
                    .filter(OrderAnswered.class::isInstance)
                    .map(event -> ((OrderAnswered) event).orderId())
                    .collect(Collectors.toSet());
            for (Logged logged : log) {
                if (logged.event() instanceof ClusterEvent.NodeRemovalRequested removal) {
                    givenUp.addAll(removal.lose());
                }
                if (logged.aggregateType() == AggregateType.VOLUME) {
                    VolumeId id = new VolumeId(logged.aggregateId());
                    volumes.put(id, volumes.getOrDefault(id, OutlineFold.BLANK).on(logged));
                    follow(id, logged.event());
                    if (logged.event() instanceof OrderIssued issued
                            && (answered.contains(issued.orderId()) || random.nextBoolean())) {
                        act(
                                issued,
                                new VolumeRecoveryRecord(
                                        new RecordPosition(
                                                1,
                                                logged.position(),
                                                logged.recorded().id()),
                                        logged.time(),
                                        volumes.get(id).outline().orElseThrow()));
                    }
                }
            }
        }

        boolean isStale(Copy copy) {
            return stale.contains(copy.placement().replicaId());
        }

        List<NodeRecords> reports() {
            return nodes.entrySet().stream()
                    .map(node -> new NodeRecords(
                            cluster,
                            new DescribeNode(
                                    node.getKey().id(), node.getKey().name(), "simulated", null, List.of(), List.of()),
                            null,
                            null,
                            List.copyOf(node.getValue().values())))
                    .toList();
        }

        private void follow(VolumeId id, Event event) {
            if (event instanceof RebuildStarted started) {
                stale.add(started.target().replicaId());
            } else if (event instanceof RebuildCompleted completed) {
                stale.remove(completed.target().replicaId());
            } else if (event instanceof ReplicaRejoined rejoined) {
                stale.remove(rejoined.replicaId());
            } else if (event instanceof VolumeSalvaged salvaged) {
                stale.remove(salvaged.replicaId());
            } else if (event instanceof DeleteRequested) {
                doomed.add(id);
            }
        }

        private void act(OrderIssued issued, VolumeRecoveryRecord volumeRecord) {
            Order order = issued.order();
            Map<VolumeId, Holding> node = nodes.computeIfAbsent(issued.node(), unused -> new LinkedHashMap<>());
            List<ReplicaFiles> files = new ArrayList<>(
                    node.containsKey(order.volumeId())
                            ? node.get(order.volumeId()).replicas()
                            : List.of());
            if (order instanceof CreateReplica create) {
                files.add(new ReplicaFiles(create.replicaId(), create.diskId(), create.sizeBytes(), null));
            } else if (order instanceof Order.Making made) {
                files.add(new ReplicaFiles(
                        made.replicaId(), made.diskId(), made.shape().sizeBytes(), null));
            } else if (order instanceof DeleteReplica delete) {
                files.removeIf(file -> file.replicaId().equals(delete.replicaId()));
            } else if (order instanceof StartEngine start) {
                served.add(order.volumeId());
                nodes.values().stream()
                        .flatMap(other -> Stream.ofNullable(other.get(order.volumeId())))
                        .flatMap(holding -> holding.replicas().stream())
                        .map(ReplicaFiles::replicaId)
                        .filter(replica -> start.replicas().stream()
                                .noneMatch(member -> member.replicaId().equals(replica)))
                        .forEach(stale::add);
            }
            node.put(order.volumeId(), new Holding(order.volumeId(), order.epoch(), volumeRecord, files));
        }
    }
}
