package dev.holdfast.sagas.volume;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.aggregates.volume.state.OpenOrders;
import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.event.OperationEvent;
import dev.holdfast.commands.event.RebuildEvent;
import dev.holdfast.commands.event.SnapshotEvent;
import dev.holdfast.commands.event.SpaceEvent;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.node.Inventory;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.volume.Precondition;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each replica's node is told what the replica needs. */
final class ReservationsTest {

    private static final ScheduleName HOURLY = new ScheduleName("hourly");

    private final Scenario scenario = Scenario.attached(2);

    @Test
    void aSnapshotAsksForWhatEachTopLayerHoldsAndItsDeletionGivesThatBack() {
        OperationId snapshot = measured(null, 100, 300);
        assertThat(scenario.events(SpaceEvent.SpaceRequested.class).get(0).needs())
                .extracting(SpaceEvent.Need::sizeBytes)
                .containsExactly(with(100), with(300));

        answer(snapshot, Step.ADD_LAYERS, usage(101, 0), usage(301, 0));
        scenario.run(snapshot, Step.SWITCH_LAYERS);
        assertThat(told()).containsExactly(with(101), with(301));

        OperationId deletion =
                scenario.start(new VolumeCommand.DeleteSnapshot(scenario.id, onlySnapshot(), Precondition.NONE));
        scenario.take(deletion, Step.AWAIT_VOLUME);
        answer(deletion, Step.MERGE_LAYERS, usage(0, 101), usage(0, 301));
        assertThat(told()).containsExactly(with(0), with(0));
    }

    @Test
    void aRefusedSnapshotLeavesNothingAndItsScheduleSaysSo() {
        scenario.start(new VolumeCommand.SetSchedule(scenario.id, new Schedule(HOURLY, 3600, 1), Precondition.NONE));

        refuse(measured(HOURLY, 100, 100));

        assertThat(scenario.volume.layout().snapshots()).isEmpty();
        assertThat(told()).containsExactly(with(0), with(0));
        assertThat(scenario.events(SnapshotEvent.ScheduleRefused.class))
                .containsExactly(new SnapshotEvent.ScheduleRefused(HOURLY, "Full."));
    }

    @Test
    void anExportWhoseTemporarySnapshotIsRefusedEndsWithThatReason() {
        OperationId export = scenario.start(new VolumeCommand.ReadSnapshot(scenario.id, null, null, Precondition.NONE));

        refuse(scenario.volume
                .operations()
                .ofKind(OperationKind.SNAPSHOT)
                .orElseThrow()
                .id());

        assertThat(scenario.events(OperationEvent.OperationEnded.class))
                .filteredOn(ended -> ended.operationId().equals(export))
                .extracting(ended -> ended.reason().code())
                .containsExactly(Reason.Code.NO_ROOM);
        assertThat(scenario.volume.layout().snapshots()).isEmpty();
    }

    @Test
    void aReplicaThatIsAwayNeedsWhatItHasToCatchUpWithAndSoDoesANewOne() {
        scenario.fail(Fault.Cause.UNREACHABLE, 1);
        scenario.startEngine();

        take(100);
        OperationId expansion =
                scenario.start(new VolumeCommand.ExpandVolume(scenario.id, with(50), Precondition.NONE));
        scenario.run(expansion, Step.AWAIT_VOLUME, Step.PREPARE_EXPANSION);
        scenario.startEngine();
        scenario.run(expansion, Step.AWAIT_ENGINE, Step.RESHAPE);
        assertThat(told()).containsExactly(with(150), with(150));

        scenario.beginRebuild();
        assertThat(scenario.events(RebuildEvent.RebuildStarted.class).get(0).neededBytes())
                .isEqualTo(with(150));
    }

    @Test
    void aRevertToAnOlderSnapshotAsksForWhatItsCopyAndTheOldTopLayerExceedTheSizeBy() {
        Scenario detached = Scenario.created(1);
        for (String name : List.of("old", "new")) {
            detached.run(
                    detached.start(new VolumeCommand.TakeSnapshot(
                            detached.id, new SnapshotName(name), null, Precondition.NONE)),
                    Step.AWAIT_VOLUME,
                    Step.ADD_LAYERS);
        }
        SnapshotId old = detached.volume.layout().snapshots().get(0).id();
        OperationId revert = detached.start(new VolumeCommand.RevertVolume(detached.id, old, Precondition.NONE));
        detached.take(revert, Step.AWAIT_VOLUME);

        answer(
                detached,
                revert,
                Step.MEASURE_LAYERS,
                List.of(new Outcome.Layer(old, Size.mebibytes(600))),
                usage(700, 1000));
        assertThat(detached.volume.spaceNeededBy(detached.replica(0))).isEqualTo(with(700 + 600 + 1000 - 1024));

        detached.run(revert, Step.PREPARE_REVERT, Step.RESHAPE);
        assertThat(detached.events(SpaceEvent.SpaceNeeded.class))
                .last()
                .extracting(SpaceEvent.SpaceNeeded::sizeBytes)
                .isEqualTo(with(700));
    }

    @Test
    void anInventoryCorrectsTheFigureUnlessItShowsOtherSnapshots() {
        take(100, 100);

        scenario.assertRecordsNothing(inventory(SnapshotId.next(scenario.ids), 500));
        scenario.assertRecordsNothing(inventory(onlySnapshot(), 100));
        scenario.send(inventory(onlySnapshot(), 120));

        assertThat(told()).containsExactly(with(120), with(100));
    }

    private void take(int... tops) {
        OperationId snapshot = measured(null, tops);
        answer(
                snapshot,
                Step.ADD_LAYERS,
                IntStream.of(tops).mapToObj(top -> usage(top, 0)).toArray(Outcome.Usage[]::new));
        scenario.run(snapshot, Step.SWITCH_LAYERS);
    }

    private OperationId measured(ScheduleName schedule, int... tops) {
        OperationId snapshot = scenario.start(
                new VolumeCommand.TakeSnapshot(scenario.id, new SnapshotName("s"), schedule, Precondition.NONE));
        scenario.take(snapshot, Step.AWAIT_VOLUME);
        answer(
                snapshot,
                Step.MEASURE_LAYERS,
                IntStream.of(tops).mapToObj(top -> usage(0, top)).toArray(Outcome.Usage[]::new));
        return snapshot;
    }

    private void answer(OperationId operation, Step step, Outcome.Usage... usages) {
        answer(scenario, operation, step, List.of(), usages);
    }

    private static void answer(
            Scenario of, OperationId operation, Step step, List<Outcome.Layer> layers, Outcome.Usage... usages) {
        of.take(operation, step);
        List<OpenOrders.Open> orders = of.volume.orders().all().stream()
                .filter(open -> open.belongsTo(operation))
                .toList();
        assertThat(orders).hasSameSizeAs(usages);
        for (int index = 0; index < usages.length; index++) {
            OpenOrders.Open open = orders.get(index);
            of.send(new VolumeCommand.ReportResult(
                    of.id,
                    open.node().id(),
                    open.id(),
                    open.order().epoch(),
                    new Outcome.Layered(layers, null, usages[index])));
        }
    }

    private void refuse(OperationId operation) {
        scenario.send(new VolumeCommand.Abandon(
                scenario.id,
                operation,
                RefusalCode.NO_ROOM.exception("Full.", "Wait.").refusal(),
                false));
    }

    private VolumeCommand inventory(SnapshotId snapshot, int mebibytes) {
        return new VolumeCommand.ReportSnapshotUsage(
                scenario.id,
                scenario.replica(0),
                new Inventory.SnapshotUsage(List.of(snapshot), Size.mebibytes(mebibytes)));
    }

    private SnapshotId onlySnapshot() {
        return scenario.volume.layout().snapshots().get(0).id();
    }

    private List<Size> told() {
        return Stream.of(0, 1)
                .map(scenario::replica)
                .map(scenario.volume.reservations().told()::get)
                .toList();
    }

    private static Outcome.Usage usage(int snapshotMebibytes, int topMebibytes) {
        return new Outcome.Usage(Size.mebibytes(snapshotMebibytes), Size.mebibytes(topMebibytes));
    }

    private static Size with(int mebibytes) {
        return Scenario.SIZE.plus(Size.mebibytes(mebibytes));
    }
}
