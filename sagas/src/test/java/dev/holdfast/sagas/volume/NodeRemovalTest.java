package dev.holdfast.sagas.volume;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.aggregates.volume.state.Replica;
import dev.holdfast.commands.VolumeCommand.DropAbsentReplicas;
import dev.holdfast.commands.VolumeCommand.LeaveNode;
import dev.holdfast.commands.VolumeCommand.RefreshEngine;
import dev.holdfast.commands.event.OperationEvent.OperationAbandoned;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaDiscarded;
import dev.holdfast.commands.event.VolumeEvent.RefreshRequested;
import dev.holdfast.commands.event.VolumeEvent.VolumeLost;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.Version;
import dev.holdfast.commands.volume.Health;
import java.util.List;
import org.junit.jupiter.api.Test;

final class NodeRemovalTest {
    @Test
    void theLastReplicaIsNotGivenUpUnlessItsVolumeWasNamed() {
        Scenario scenario = Scenario.created(1);

        assertThat(scenario.refusalOf(new LeaveNode(scenario.id, scenario.node(0), false, true)))
                .isEqualTo(RefusalCode.LAST_REPLICA);
        scenario.send(new LeaveNode(scenario.id, scenario.node(0), true, true));

        assertThat(scenario.events(VolumeLost.class)).hasSize(1);
        assertThat(scenario.volume.health()).isEqualTo(Health.FAULTED);
        assertThat(scenario.refusalOf(scenario.attach(1, null))).isEqualTo(RefusalCode.VOLUME_FAULTED);
    }

    @Test
    void aNamedVolumeIsNotLostWhileADroppedReplicaHasMissedNothing() {
        Scenario scenario = Scenario.created(2);
        scenario.send(new DropAbsentReplicas(scenario.id, List.of(scenario.replica(1))));

        scenario.send(new LeaveNode(scenario.id, scenario.node(0), true, true));

        assertThat(scenario.inSync()).containsExactly(scenario.replica(1));
        assertThat(scenario.events(VolumeLost.class)).isEmpty();
    }

    @Test
    void aReplicaThatIsGivenUpDuringADetachIsDeletedWithoutBeingAskedForAgain() {
        Scenario scenario = Scenario.attached(2);
        OperationId detach = scenario.start(scenario.detach());

        scenario.send(new LeaveNode(scenario.id, scenario.node(1), true, false));
        scenario.startEngine();
        scenario.run(detach, Step.AWAIT_ENGINE, Step.STOP_ATTACHMENT, Step.WITHDRAW_EXPORTS);
        OperationId removal = scenario.volume
                .operations()
                .ofKind(OperationKind.REMOVE_REPLICA)
                .orElseThrow()
                .id();
        scenario.run(removal, Step.AWAIT_ENGINE, Step.VERIFY_SURVIVOR, Step.DELETE_REPLICAS);

        assertThat(scenario.volume.replicas().all()).extracting(Replica::id).containsExactly(scenario.replica(0));
    }

    @Test
    void aReplicaThatIsTakenBackFencesTheEngineOfANodeThatIsGone() {
        Scenario scenario = Scenario.attached(2);
        scenario.fail(Fault.Cause.UNREACHABLE, 1);
        OperationId detach = scenario.start(scenario.detach());
        for (Step step : List.of(Step.AWAIT_ENGINE, Step.STOP_ATTACHMENT, Step.WITHDRAW_EXPORTS)) {
            scenario.take(detach, step);
            scenario.giveUp(detach, step);
        }

        scenario.send(new LeaveNode(scenario.id, scenario.node(0), true, true));
        assertThat(scenario.volume.attachment()).as("nothing has fenced it yet").isPresent();
        scenario.volume.orders().all().stream()
                .filter(open -> open.node().equals(scenario.node(1)))
                .forEach(open -> scenario.send(scenario.success(open)));

        assertThat(scenario.volume.attachment()).isEmpty();
        assertThat(scenario.inSync()).containsExactly(scenario.replica(1));
    }

    @Test
    void aDetachWhoseNodesWereAllTakenForGoneEndsWhenOneReturns() {
        Scenario scenario = Scenario.attached(2);
        OperationId detach = scenario.start(scenario.detach());
        for (Step step : List.of(Step.AWAIT_ENGINE, Step.STOP_ATTACHMENT, Step.WITHDRAW_EXPORTS)) {
            scenario.take(detach, step);
            if (step != Step.AWAIT_ENGINE) {
                scenario.giveUp(detach, step);
            }
        }
        scenario.send(new LeaveNode(scenario.id, scenario.node(0), false, true));
        scenario.send(new LeaveNode(scenario.id, scenario.node(1), false, true));

        scenario.volume.orders().all().stream()
                .filter(open -> open.node().equals(scenario.node(1)))
                .forEach(open -> scenario.send(scenario.success(open)));

        assertThat(scenario.volume.attachment()).isEmpty();
    }

    @Test
    void aWrittenOffCheckConfirmsNoSurvivor() {
        Scenario scenario = Scenario.attached(3);
        OperationId detach = scenario.start(scenario.detach());
        scenario.run(detach, Step.AWAIT_ENGINE, Step.STOP_ATTACHMENT, Step.WITHDRAW_EXPORTS);
        OperationId removal = scenario.start(scenario.remove(0));
        scenario.take(removal, Step.AWAIT_ENGINE);
        scenario.take(removal, Step.VERIFY_SURVIVOR);

        scenario.send(new LeaveNode(scenario.id, scenario.node(1), false, true));
        scenario.take(removal, Step.DELETE_REPLICAS);

        assertThat(scenario.events(ReplicaDiscarded.class)).isEmpty();
    }

    @Test
    void aRefreshOvertakesARebuildAndDoesNothingInALaterEpoch() {
        Scenario scenario = Scenario.attached(2);
        OperationId rebuild = scenario.beginRebuild();
        RefreshEngine refresh =
                new RefreshEngine(scenario.id, scenario.volume.epoch(), scenario.node(0), new Version("1.1.0"));

        scenario.send(refresh);
        scenario.startEngine();

        assertThat(scenario.events(OperationAbandoned.class))
                .singleElement()
                .extracting(
                        OperationAbandoned::operationId,
                        OperationAbandoned::state,
                        abandoned -> abandoned.reason().eventId())
                .containsExactly(rebuild, OperationState.COMPENSATED, scenario.idOfLast(RefreshRequested.class));
        scenario.assertRecordsNothing(refresh);
    }
}
