package dev.holdfast.sagas.volume;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.aggregates.backup.TargetState;
import dev.holdfast.aggregates.volume.snapshot.ScheduleRules;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.backup.Backup;
import dev.holdfast.commands.backup.BackupRef;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.BackupEvent;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.OperationEvent;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.event.SnapshotEvent;
import dev.holdfast.commands.event.VolumeEvent;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.snapshot.Layout;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.BackupName;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.Selector;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.volume.Precondition;
import dev.holdfast.commands.volume.VolumeCondition;
import dev.holdfast.commands.volume.VolumeKind;
import dev.holdfast.commands.volume.VolumeRequest;
import dev.holdfast.commands.volume.VolumeSpec;
import dev.holdfast.projections.membership.UnreachableNodes;
import dev.holdfast.projections.volume.BackupsView;
import dev.holdfast.projections.volume.VolumeHealth;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.sagas.schedule.BackupAge;
import dev.holdfast.sagas.schedule.BackupRetention;
import dev.holdfast.sagas.schedule.Timetable;
import dev.holdfast.sagas.snapshot.ChorePlanner;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The planner on a volume's view. The volume's rules decide about its schedules, and snapshots succeed at once. */
final class SchedulesTest {
    private static final Instant START = Instant.parse("2030-01-01T00:00:07Z");
    private static final ScheduleName NAME = new ScheduleName("often");
    private static final TargetName TARGET = new TargetName("vault");

    private final Scenario scenario = Scenario.created(3);
    private final Set<NodeRef> reachable = new HashSet<>(Set.of(scenario.node(0), scenario.node(1), scenario.node(2)));
    private final List<SnapshotName> taken = new ArrayList<>();
    private final List<BackupEvent.BackupRequested> backups = new ArrayList<>();
    private List<Schedule> ofCluster = List.of();
    private Instant now = START;
    private VolumeView view;
    private int folded;

    @Property(tries = 40, seed = "1")
    void aScheduleTakesOneSnapshotInEachPeriodAndKeepsItsNewest(
            @ForAll @IntRange(min = 5, max = 90) int every, @ForAll @IntRange(min = 1, max = 5) int keep) {
        SchedulesTest test = new SchedulesTest();
        test.set(new Schedule(NAME, every, keep));
        test.take(new SnapshotName("often-mine"), null);

        test.runFor(Duration.ofMinutes(10));

        assertThat(test.taken).doesNotHaveDuplicates().hasSize((int)
                (test.now.getEpochSecond() / every - START.getEpochSecond() / every + 1));
        assertThat(test.names()).first().hasToString("often-mine");
        assertThat(test.names().subList(1, keep + 1))
                .hasSize(test.names().size() - 1)
                .isEqualTo(test.taken.subList(test.taken.size() - keep, test.taken.size()));
    }

    @Test
    void aCronScheduleWaitsForItsTimeAndMakesUpForOneMissedRun() {
        set(cron("often", "0 * * * *", 9, null, null));
        runFor(Duration.ofMinutes(59));
        assertThat(taken).isEmpty();
        runFor(Duration.ofMinutes(1));

        now = now.plus(Duration.ofMinutes(5 * 60 + 30));
        set(cron("often", "0 * * * *", 8, null, null));
        runFor(Duration.ofMinutes(10));
        set(cron("often", "35 * * * *", 8, null, null));
        runFor(Duration.ofMinutes(10));

        assertThat(taken).map(SnapshotName::value).containsExactly("often-20300101-010000", "often-20300101-060000");
    }

    @ParameterizedTest
    @CsvSource({"60,53", "86400,300"})
    void aRefusedScheduleTriesAgainInItsNextPeriodOrAfterFiveMinutes(int every, int pause) {
        set(new Schedule(NAME, every, 1));
        fold(new SnapshotEvent.ScheduleRefused(NAME, "No room."));

        runFor(Duration.ofSeconds(pause - 1));
        assertThat(taken).isEmpty();
        runFor(Duration.ofSeconds(1));
        assertThat(taken).hasSize(1);
    }

    @Test
    void aSnapshotWaitsForARecentFailureAndForTooManyNodesButNotForOne() {
        set(new Schedule(NAME, 60, 1));
        for (int i = 0; i < 3; i++) {
            fold(new OperationEvent.OperationEnded(
                    OperationId.next(scenario.ids), OperationKind.SNAPSHOT, OperationState.FAILED, null));
        }
        now = START.plusSeconds(7);
        assertThat(plan()).isEmpty();
        assertThat(planner().nextLook(view)).contains(START.plusSeconds(8));

        now = START.plusSeconds(8);
        reachable.remove(scenario.node(0));
        assertThat(plan())
                .singleElement()
                .satisfies(command -> assertThat(((VolumeCommand.WithoutReplicas) command).absent())
                        .containsExactly(scenario.replica(0)));
        reachable.remove(scenario.node(1));
        assertThat(plan()).isEmpty();
    }

    @Test
    void aVolumeFollowsTheClustersScheduleWhileItHasTheLabel() {
        ofCluster = List.of(cron("gold", "0 * * * *", 2, null, "tier=gold"));
        label("silver");
        runFor(Duration.ofMinutes(90));
        label("gold");
        runFor(Duration.ofHours(3));
        assertThat(scenario.refusalOf(
                        new VolumeCommand.RemoveSchedule(scenario.id, new ScheduleName("gold"), Precondition.NONE)))
                .isEqualTo(RefusalCode.NAME_TAKEN);
        assertThat(scenario.refusalOf(new VolumeCommand.SetSchedule(
                        scenario.id, cron("gold", "@daily", 1, null, null), Precondition.NONE)))
                .isEqualTo(RefusalCode.NAME_TAKEN);

        ofCluster = List.of(cron("gold", "0 * * * *", 1, null, "tier=gold"));
        label("silver");
        runFor(Duration.ofHours(3));

        assertThat(taken).hasSize(3);
        assertThat(names()).map(SnapshotName::value).containsExactly("gold-20300101-030000", "gold-20300101-040000");
        assertThat(planner().nextLook(view)).isEmpty();
        assertThat(scenario.events(SnapshotEvent.SchedulesAssigned.class)).hasSize(2);
    }

    @Test
    void aScheduleOfTheClusterDisplacesNoOtherAndTheVolumeSaysSo() {
        label("gold");
        set(cron("daily", "@daily", 30, null, null));
        ofCluster = List.of(cron("second", "@daily", 30, null, "tier"));
        runFor(Duration.ZERO);
        ofCluster = List.of(
                cron("daily", "@daily", 1, TARGET, "tier"),
                cron("first", "@daily", 30, null, "tier"),
                ofCluster.get(0));
        runFor(Duration.ZERO);

        assertThat(conditions())
                .satisfiesExactly(
                        clash -> assertThat(clash).contains("schedule daily takes no backups", "of its own"),
                        full -> assertThat(full).contains("schedule first takes no snapshots", "64 snapshots"));

        send(new VolumeCommand.RemoveSchedule(scenario.id, new ScheduleName("daily"), Precondition.NONE));
        runFor(Duration.ZERO);
        assertThat(view.layout().schedules()).isEqualTo(ofCluster);
        assertThat(conditions()).isEmpty();
    }

    @Test
    void aLocalVolumeSaysThatItIsNotBackedUp() {
        VolumeSpec local = new VolumeSpec(Scenario.SIZE, 1, Map.of("tier", "gold"), List.of(), VolumeKind.LOCAL);
        Schedule snapshots = cron("snapshots", "@daily", 1, null, "tier");

        SnapshotEvent.SchedulesAssigned assigned = ScheduleRules.assignment(
                local, Layout.PLAIN, List.of(cron("backups", "@daily", 1, TARGET, "tier"), snapshots));
        catchUp();
        fold(assigned);

        assertThat(assigned.schedules()).containsExactly(snapshots);
        assertThat(conditions()).singleElement().asString().contains("takes no backups", "local volume");
        now = now.plus(Duration.ofDays(2));
        assertThat(ages()).containsExactly(new BackupAge(view.name(), TARGET, null, true));

        fold(new VolumeEvent.VolumeDeleted(view.name()));
        assertThat(view.hasChores()).isFalse();
    }

    @Test
    void aBackupWaitsForThePreviousOneAndAFailedOneIsTriedAgainEverMoreSlowly() {
        set(cron("often", "0 * * * *", 2, TARGET, null));
        runFor(Duration.ofMinutes(150));
        assertThat(backups).map(request -> request.name().value()).containsExactly("often-20300101-010000");

        for (int pause : List.of(4, 8, 16, 32, 64, 128, 256, 300, 300)) {
            endBackup(false);
            assertThat(conditions()).singleElement().asString().contains("takes no backups", "vault", "It is full.");
            runFor(Duration.ofSeconds(pause - 1));
            assertThat(view.backups().running()).isEmpty();
            runFor(Duration.ofSeconds(1));
            assertThat(view.backups().running()).hasSize(1);
        }
        assertThat(ages()).containsExactly(new BackupAge(view.name(), TARGET, null, true));

        endBackup(true);
        assertThat(ages()).containsExactly(new BackupAge(view.name(), TARGET, now, false));
        assertThat(BackupAge.of(
                        view,
                        new Timetable(now),
                        Set.of(view.backups().last().get(0).backupId())))
                .extracting(BackupAge::takenAt)
                .containsOnlyNulls();
        assertThat(conditions()).isEmpty();
        assertThat(plan()).isEmpty();
        assertThat(taken).isEmpty();
    }

    @Test
    void aScheduleThatGetsAnotherTargetRunsAtOnce() {
        set(new Schedule(NAME, 86_400, 1));
        runFor(Duration.ofHours(1));
        set(new Schedule(NAME, 86_400, 1, null, null, null, null, null, null, TARGET, null));
        runFor(Duration.ZERO);

        assertThat(backups).hasSize(1);
        assertThat(names()).isEqualTo(taken).hasSize(1);
    }

    @Test
    void whatFormat3CouldScheduleFoldsToTheViewThatItStored() {
        set(new Schedule(NAME, 60, 1));
        runFor(Duration.ZERO);
        assertThat(view.chores().schedules().since()).isEmpty();

        send(new VolumeCommand.RemoveSchedule(scenario.id, NAME, Precondition.NONE));
        assertThat(view.chores().lastTaken()).isEqualTo(Map.of("often", START));
        take(new SnapshotName("mine"), null);
        assertThat(view.chores().lastTaken()).isEmpty();
    }

    @Test
    void aBackupAtTheLimitOfSnapshotsIsRefusedVisibly() {
        set(cron("often", "@daily", 2, TARGET, null));
        for (int i = 0; i < Layout.MAX_SNAPSHOTS; i++) {
            send(new VolumeCommand.TakeSnapshot(scenario.id, new SnapshotName("s" + i), null, Precondition.NONE));
        }
        send(new VolumeCommand.TakeBackup(scenario.id, new BackupName("b"), TARGET, null, NAME, Precondition.NONE));

        assertThat(conditions()).singleElement().asString().contains("takes no backups", "which is the limit");
    }

    @Test
    void onlyItsOwnFinishedBackupsOfThatVeryVolumeCountAndExpire() {
        set(cron("often", "0 * * * *", 2, TARGET, null));
        runFor(Duration.ofHours(1));
        List<Backup> listed = List.of(
                listed(BackupId.next(scenario.ids), scenario.id, null, 1),
                listed(BackupId.next(scenario.ids), scenario.id, new ScheduleName("other"), 2),
                listed(BackupId.next(scenario.ids), VolumeId.next(scenario.ids), NAME, 3),
                listed(BackupId.next(scenario.ids), scenario.id, NAME, 6),
                listed(BackupId.next(scenario.ids), scenario.id, NAME, 4),
                listed(BackupId.next(scenario.ids), scenario.id, NAME, 5),
                listed(backups.get(0).backupId(), scenario.id, NAME, 7));
        Set<BackupId> damaged = new HashSet<>();
        Function<TargetName, List<BackupRef>> expired =
                target -> BackupRetention.expired(view, target, TargetState.ABSENT, listed, damaged).stream()
                        .map(each -> each.command().backup())
                        .toList();

        assertThat(expired.apply(TARGET)).containsExactly(listed.get(4).ref());
        endBackup(true);
        assertThat(expired.apply(TARGET))
                .containsExactly(listed.get(4).ref(), listed.get(5).ref());
        damaged.addAll(List.of(listed.get(6).id(), listed.get(4).id()));
        assertThat(expired.apply(TARGET))
                .as("a damaged one displaces none")
                .containsExactly(listed.get(4).ref());
        assertThat(expired.apply(new TargetName("earlier"))).isEmpty();
        send(new VolumeCommand.DeleteVolume(scenario.id, Precondition.NONE));
        assertThat(expired.apply(TARGET)).isEmpty();
    }

    private Backup listed(BackupId id, VolumeId volume, ScheduleName schedule, int second) {
        return new Backup(
                id,
                new BackupName("b" + second),
                ClusterId.next(scenario.ids),
                volume,
                view.name(),
                Scenario.SIZE,
                3,
                Map.of(),
                schedule,
                Size.ZERO,
                START.plusSeconds(second));
    }

    private void endBackup(boolean good) {
        BackupsView.Running running = view.backups().running().get(0);
        BackupEvent.BackupRequested request = running.request();
        fold(
                good
                        ? new BackupEvent.BackupCompleted(
                                request.backupId(),
                                request.name(),
                                TARGET,
                                request.snapshotId(),
                                NAME,
                                Scenario.SIZE,
                                Size.ZERO,
                                now)
                        : new BackupEvent.BackupAbandoned(
                                request.backupId(),
                                request.name(),
                                TARGET,
                                true,
                                new Reason(Reason.Code.ORDER_FAILED, "It is full.", null)));
        fold(new OperationEvent.OperationEnded(
                running.operationId(),
                OperationKind.BACKUP,
                good ? OperationState.SUCCEEDED : OperationState.FAILED,
                null));
    }

    private List<BackupAge> ages() {
        return BackupAge.of(view, new Timetable(now), Set.of());
    }

    private static Schedule cron(String name, String cron, int keep, TargetName target, String selector) {
        return new Schedule(
                new ScheduleName(name),
                0,
                keep,
                cron,
                null,
                null,
                null,
                null,
                null,
                target,
                selector == null ? null : new Selector(selector));
    }

    /** It plans only when the server would: after an event, and at the time that the planner has named. */
    private void runFor(Duration time) {
        Instant end = now.plus(time);
        for (Instant next = now;
                !next.isAfter(end);
                next = planner().nextLook(view).orElse(Instant.MAX)) {
            now = next;
            for (int round = 0; !plan().isEmpty(); round++) {
                assertThat(round).as("rounds of chores at one moment").isLessThan(5);
                plan().forEach(this::carryOut);
            }
        }
        now = end;
        assertThat(plan()).isEmpty();
    }

    private void carryOut(VolumeCommand command) {
        if (command instanceof VolumeCommand.TakeSnapshot take) {
            take(take.name(), take.schedule());
            taken.add(take.name());
        } else if (command instanceof VolumeCommand.TakeBackup take) {
            backups.add(new BackupEvent.BackupRequested(
                    BackupId.next(scenario.ids),
                    take.name(),
                    take.target(),
                    SnapshotId.next(scenario.ids),
                    take.schedule()));
            fold(backups.get(backups.size() - 1));
        } else if (command instanceof VolumeCommand.DeleteSnapshot delete) {
            fold(new SnapshotEvent.SnapshotDeleted(
                    delete.snapshotId(),
                    view.layout().find(delete.snapshotId()).orElseThrow().name()));
        } else {
            send(command);
        }
    }

    private void take(SnapshotName name, ScheduleName schedule) {
        SnapshotId id = SnapshotId.next(scenario.ids);
        fold(new SnapshotEvent.SnapshotRequested(id, name, schedule, false));
        fold(new SnapshotEvent.SnapshotTaken(id, name, Size.ZERO));
    }

    private ChorePlanner planner() {
        return new ChorePlanner(now, ofCluster, reachable);
    }

    private List<VolumeCommand> plan() {
        return planner().plan(view).stream().map(ChorePlanner.Chore::command).toList();
    }

    private List<SnapshotName> names() {
        return view.layout().snapshots().stream().map(Snapshot::name).toList();
    }

    private List<String> conditions() {
        return new VolumeHealth(view, UnreachableNodes.among(List.of()))
                .conditions().stream().map(VolumeCondition::detail).toList();
    }

    private void set(Schedule schedule) {
        send(new VolumeCommand.SetSchedule(scenario.id, schedule, Precondition.NONE));
    }

    private void label(String tier) {
        send(new VolumeCommand.UpdateVolume(
                scenario.id, new VolumeRequest(null, null, Map.of("tier", tier)), Precondition.NONE));
    }

    private void send(VolumeCommand command) {
        assertThat(scenario.send(command)).isNotInstanceOf(Reply.Refused.class);
        catchUp();
    }

    private void catchUp() {
        while (folded < scenario.log.size()) {
            fold(scenario.log.get(folded++).event());
        }
    }

    private void fold(Event event) {
        Recorded recorded = new Recorded(
                EventId.next(scenario.ids),
                "data",
                new Origin(Actor.HOLDFAST, Actor.HOLDFAST, OperationId.next(scenario.ids), null),
                event);
        view = VolumeView.fold(view, new Logged(1, now, AggregateType.VOLUME, scenario.id.value(), 0, recorded));
    }
}
