package dev.holdfast.sagas.volume;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.aggregates.volume.state.OpenOrders;
import dev.holdfast.commands.VolumeCommand.CancelOperation;
import dev.holdfast.commands.VolumeCommand.ReportResult;
import dev.holdfast.commands.VolumeCommand.TakeStep;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.OperationEvent.OperationAbandoned;
import dev.holdfast.commands.event.RebuildEvent.RebuildCompensated;
import dev.holdfast.commands.event.ReplicaEvent.RemovalRequested;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaDeleted;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaFailed;
import dev.holdfast.commands.event.VolumeEvent.AttachRequested;
import dev.holdfast.commands.event.VolumeEvent.DetachRequested;
import dev.holdfast.commands.event.VolumeEvent.VolumeDetached;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.Precondition;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class RebuildTest {
    private static final List<Step> STEPS =
            List.of(Step.CREATE_TARGET, Step.EXPORT_TARGET, Step.AWAIT_ENGINE, Step.COPY, Step.SPLICE);

    private final Scenario scenario = Scenario.attached(2);
    private final OperationId rebuild = scenario.beginRebuild();
    private final ReplicaId target = scenario.replica(3);

    enum Overtaker {
        DETACH,
        MOVE,
        FAILED_MEMBER,
        TARGET_REMOVED
    }

    @Test
    void theTargetIsInSyncOnlyOnceItsSpliceIsConfirmed() {
        runBefore(Step.SPLICE);
        assertThat(scenario.inSync()).doesNotContain(target);

        scenario.run(rebuild, Step.SPLICE);

        assertThat(scenario.inSync()).contains(target);
        assertThat(scenario.volume.health()).isEqualTo(Health.HEALTHY);
    }

    @Property(seed = "1")
    void whateverOvertakesItAtWhicheverStepItsResultsAndLaterStepsCountForNothing(
            @ForAll("steps") Step step, @ForAll Overtaker overtaker) {
        RebuildTest fresh = new RebuildTest();
        Scenario scenario = fresh.scenario;
        fresh.runBefore(step);
        scenario.take(fresh.rebuild, step);
        List<OpenOrders.Open> underWay = scenario.volume.orders().all();

        Class<? extends Event> cause = fresh.overtake(overtaker);

        assertThat(scenario.events(OperationAbandoned.class)).singleElement().satisfies(abandoned -> {
            assertThat(abandoned.operationId()).isEqualTo(fresh.rebuild);
            assertThat(abandoned.state()).isEqualTo(OperationState.COMPENSATED);
            assertThat(abandoned.reason().eventId()).isEqualTo(scenario.idOfLast(cause));
        });
        underWay.forEach(order -> scenario.assertRecordsNothing(scenario.success(order)));
        STEPS.forEach(later -> scenario.assertRecordsNothing(new TakeStep(scenario.id, fresh.rebuild, later, false)));
        assertThat(scenario.inSync()).doesNotContain(fresh.target);
    }

    @Provide
    Arbitrary<Step> steps() {
        return Arbitraries.of(STEPS);
    }

    @Test
    void aTargetThatAnEngineMayHoldIsNotDeletedUntilThatEngineIsReplaced() {
        runBefore(Step.SPLICE);
        scenario.send(new CancelOperation(scenario.id, rebuild, Precondition.NONE));
        scenario.take(rebuild, Step.FENCE_TARGET);
        scenario.assertRecordsNothing(new TakeStep(scenario.id, rebuild, Step.DELETE_REPLICAS, true));

        scenario.startEngine();
        scenario.run(rebuild, Step.DELETE_REPLICAS);

        assertThat(scenario.events(ReplicaDeleted.class))
                .extracting(ReplicaDeleted::replicaId)
                .containsExactly(target);
    }

    @Test
    void aDetachThatWaitsForDeadNodesDoesNotKeepTheRebuildFromBeingUndone() {
        runBefore(Step.SPLICE);
        OperationId detach = scenario.start(scenario.detach());
        scenario.take(rebuild, Step.FENCE_TARGET);
        for (Step step : List.of(Step.AWAIT_ENGINE, Step.STOP_ATTACHMENT, Step.WITHDRAW_EXPORTS)) {
            scenario.take(detach, step);
            scenario.giveUp(detach, step);
        }

        scenario.run(rebuild, Step.DELETE_REPLICAS);

        assertThat(scenario.events(RebuildCompensated.class)).hasSize(1);
        assertThat(scenario.events(VolumeDetached.class)).isEmpty();
    }

    @Test
    void aResultFromAnotherNodeOrForAnotherEpochIsIgnored() {
        scenario.take(rebuild, Step.CREATE_TARGET);
        ReportResult right = scenario.success(scenario.volume.orders().all().get(0));

        scenario.assertRecordsNothing(
                new ReportResult(scenario.id, scenario.node(0).id(), right.orderId(), right.epoch(), right.outcome()));
        scenario.assertRecordsNothing(new ReportResult(
                scenario.id, right.nodeId(), right.orderId(), right.epoch().next(), right.outcome()));
    }

    private void runBefore(Step step) {
        scenario.run(rebuild, STEPS.subList(0, STEPS.indexOf(step)).toArray(Step[]::new));
    }

    private Class<? extends Event> overtake(Overtaker overtaker) {
        return switch (overtaker) {
            case DETACH -> {
                scenario.start(scenario.detach());
                yield DetachRequested.class;
            }
            case MOVE -> {
                scenario.start(scenario.attach(1, scenario.attachment()));
                yield AttachRequested.class;
            }
            case FAILED_MEMBER -> {
                scenario.fail(Fault.Cause.UNREACHABLE, 1);
                yield ReplicaFailed.class;
            }
            case TARGET_REMOVED -> {
                scenario.start(scenario.remove(3));
                yield RemovalRequested.class;
            }
        };
    }
}
