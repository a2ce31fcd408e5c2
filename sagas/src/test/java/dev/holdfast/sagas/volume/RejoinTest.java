package dev.holdfast.sagas.volume;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.aggregates.volume.state.OpenOrders;
import dev.holdfast.aggregates.volume.state.Replica;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.VolumeCommand.ReportResult;
import dev.holdfast.commands.VolumeCommand.StartRejoin;
import dev.holdfast.commands.event.OrderEvent.OrderIssued;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.scrub.Disputes;
import dev.holdfast.commands.snapshot.SizedSnapshot;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.Precondition;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class RejoinTest {
    private static final Step[] STEPS = {
        Step.AWAIT_ENGINE, Step.ALIGN_LAYERS, Step.EXPORT_RETURNED, Step.CHECK_UNWRITTEN, Step.CATCH_UP, Step.REJOIN
    };

    private final Scenario scenario = Scenario.attached(3);
    private final StartRejoin rejoin = new StartRejoin(scenario.id, scenario.replica(2), scenario.node(0));

    @ParameterizedTest
    @EnumSource(Fault.Cause.class)
    void aFailedReplicaCatchesUpWithAnyLaterEngineAndEachKeepsTrackForIt(Fault.Cause cause) {
        drop(cause, 2);
        scenario.start(scenario.attach(1, scenario.attachment()));
        scenario.startEngine();
        assertThat(last(Order.StartEngine.class).terms().away()).containsExactly(scenario.replica(2));

        scenario.run(scenario.start(rejoin), STEPS);

        assertThat(last(Order.AlignLayers.class).afterError()).isEqualTo(cause == Fault.Cause.IO_ERROR);
        assertThat(last(Order.RejoinReplica.class).terms().away()).isEmpty();
        assertThat(scenario.inSync()).hasSize(3);
    }

    @Test
    void itGetsTheSnapshotsAndTheSizeThatItHasMissed() {
        SnapshotId before = snapshot("before");
        drop(Fault.Cause.UNREACHABLE, 2);
        SnapshotId after = snapshot("after");
        Size larger = Size.gibibytes(2);
        OperationId expand = scenario.start(new VolumeCommand.ExpandVolume(scenario.id, larger, Precondition.NONE));
        scenario.run(expand, Step.AWAIT_VOLUME, Step.PREPARE_EXPANSION);
        scenario.startEngine();
        scenario.run(expand, Step.AWAIT_ENGINE, Step.RESHAPE);

        scenario.run(scenario.start(rejoin), STEPS);

        List<SizedSnapshot> missed = List.of(new SizedSnapshot(after, Scenario.SIZE));
        assertThat(last(Order.PrepareExpansion.class))
                .returns(scenario.replica(2), Order.OnReplica::replicaId)
                .returns(larger, Order.PrepareExpansion::toBytes);
        assertThat(last(Order.AlignLayers.class))
                .returns(List.of(before), Order.AlignLayers::kept)
                .returns(missed, Order.AlignLayers::missed);
        assertThat(last(Order.CatchUpReplica.class).missed()).isEqualTo(missed);
        assertThat(scenario.volume.health()).isEqualTo(Health.HEALTHY);
    }

    @Test
    void itJoinsOnlyOnceItHasCaughtUp() {
        drop(Fault.Cause.UNREACHABLE, 2);
        OperationId operation = scenario.start(rejoin);
        scenario.run(operation, Arrays.copyOf(STEPS, 4));

        scenario.assertRecordsNothing(new VolumeCommand.TakeStep(scenario.id, operation, Step.REJOIN, false));
    }

    @ParameterizedTest
    @CsvSource({
        "ALIGN_LAYERS, MISSING, true, false",
        "ALIGN_LAYERS, WRITTEN, false, false",
        "ALIGN_LAYERS, LOST, true, true",
        "CHECK_UNWRITTEN, ERROR, true, false",
        "CATCH_UP, ERROR, true, true",
        "REJOIN, ERROR, true, true"
    })
    void aFailureLeavesItFailedAndReplacesOnlyAnEngineThatMayHoldIt(
            Step step, FailureCode code, boolean mayTryAgain, boolean replaced) {
        drop(Fault.Cause.UNREACHABLE, 2);
        Epoch epoch = scenario.volume.epoch();
        OperationId operation = scenario.start(rejoin);
        scenario.run(operation, Arrays.copyOf(STEPS, List.of(STEPS).indexOf(step)));
        scenario.take(operation, step);
        OpenOrders.Open order = scenario.volume.orders().all().get(0);

        scenario.send(new ReportResult(
                scenario.id, order.node().id(), order.id(), epoch, Outcome.Failed.because(code, "no")));

        assertThat(scenario.volume.replicas().has(scenario.replica(2), Replica.Standing.FAILED))
                .isTrue();
        assertThat(epoch.isBefore(scenario.volume.epoch())).isEqualTo(replaced);
        if (replaced) {
            scenario.startEngine();
        }
        assertThat(scenario.send(rejoin) instanceof Reply.Accepted).isEqualTo(mayTryAgain);
    }

    @Test
    void aRefusedRequestDropsNoAbsentReplicaAndAnAcceptedOneDoes() {
        List<ReplicaId> absent = List.of(scenario.replica(2));
        scenario.assertRecordsNothing(
                new VolumeCommand.ExpandVolume(scenario.id, Size.mebibytes(1), Precondition.NONE).without(absent));

        scenario.start(
                new VolumeCommand.ExpandVolume(scenario.id, Size.gibibytes(2), Precondition.NONE).without(absent));

        assertThat(scenario.inSync()).containsExactly(scenario.replica(0), scenario.replica(1));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMissedSnapshotFromALoneMemberGivesItNoVoteOfItsOwn(boolean lone) {
        drop(Fault.Cause.UNREACHABLE, 2);
        snapshot("missed");
        if (lone) {
            drop(Fault.Cause.UNREACHABLE, 1);
        }

        scenario.run(scenario.start(rejoin), STEPS);

        Disputes disputes = last(Order.RejoinReplica.class).terms().disputes();
        List<ReplicaId> both = List.of(scenario.replica(0), scenario.replica(2));
        assertThat(disputes.haveOneOrigin(both, true)).isEqualTo(lone);
        assertThat(disputes.haveOneOrigin(both, false)).isFalse();
    }

    @Test
    void aRebuildFromALoneMemberCannotOutvoteAReplicaThatIsAway() {
        drop(Fault.Cause.UNREACHABLE, 1);
        drop(Fault.Cause.UNREACHABLE, 2);
        OperationId rebuild = scenario.start(
                new VolumeCommand.StartRebuild(scenario.id, scenario.placements.get(3), scenario.node(0)));

        scenario.run(rebuild, Step.CREATE_TARGET, Step.EXPORT_TARGET, Step.AWAIT_ENGINE, Step.COPY);

        assertThat(scenario.volume.scrubbing().disputes().originOf(scenario.replica(3), false))
                .isEqualTo(scenario.replica(0));
    }

    private SnapshotId snapshot(String name) {
        scenario.run(
                scenario.start(
                        new VolumeCommand.TakeSnapshot(scenario.id, new SnapshotName(name), null, Precondition.NONE)),
                Step.AWAIT_VOLUME,
                Step.ADD_LAYERS,
                Step.SWITCH_LAYERS);
        return scenario.volume
                .layout()
                .find(new SnapshotName(name))
                .orElseThrow()
                .id();
    }

    private <T extends Order> T last(Class<T> type) {
        return scenario.events(OrderIssued.class).stream()
                .map(OrderIssued::order)
                .filter(type::isInstance)
                .map(type::cast)
                .reduce((earlier, later) -> later)
                .orElseThrow();
    }

    private void drop(Fault.Cause cause, int replica) {
        scenario.fail(cause, replica);
        scenario.startEngine();
    }
}
