package dev.holdfast.sagas.volume;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.aggregates.volume.state.OpenOrders;
import dev.holdfast.aggregates.volume.state.Replica;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.VolumeCommand.ReportResult;
import dev.holdfast.commands.VolumeCommand.StartRejoin;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.volume.Health;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RejoinTest {
    private final Scenario scenario = Scenario.attached(3);
    private final StartRejoin rejoin = new StartRejoin(scenario.id, scenario.replica(2));

    @Test
    void aSilentReplicaRejoinsTheFirstEngineThatRanWithoutIt() {
        drop(Fault.Cause.UNREACHABLE, 2);

        scenario.run(scenario.start(rejoin), Step.EXPORT_RETURNED, Step.CHECK_UNWRITTEN, Step.REJOIN);

        assertThat(scenario.volume.health()).isEqualTo(Health.HEALTHY);
    }

    @Test
    void itRejoinsNoLaterEngineBecauseThatKnowsNothingOfEarlierWrites() {
        drop(Fault.Cause.UNREACHABLE, 2);
        drop(Fault.Cause.UNREACHABLE, 1);

        scenario.assertRecordsNothing(rejoin);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void oneWithAnIoErrorNeverRejoinsEvenIfThatIsLearntLate(boolean late) {
        drop(late ? Fault.Cause.UNREACHABLE : Fault.Cause.IO_ERROR, 2);
        if (late) {
            scenario.fail(Fault.Cause.IO_ERROR, 2);
        }

        scenario.assertRecordsNothing(rejoin);
    }

    @Test
    void oneThatFailedWhileReplicasDifferedNeverRejoins() {
        scenario.start(scenario.attach(1, scenario.attachment()));
        scenario.startEngine();
        drop(Fault.Cause.UNREACHABLE, 2);

        scenario.assertRecordsNothing(rejoin);
    }

    @ParameterizedTest
    @CsvSource({
        "CHECK_UNWRITTEN, ERROR, true, false",
        "CHECK_UNWRITTEN, WRITTEN, false, false",
        "REJOIN, ERROR, false, true"
    })
    void aFailureLeavesItFailedAndReplacesOnlyAnEngineThatMayHoldIt(
            Step step, FailureCode code, boolean mayTryAgain, boolean replaced) {
        drop(Fault.Cause.UNREACHABLE, 2);
        Epoch epoch = scenario.volume.epoch();
        OperationId operation = scenario.start(rejoin);
        scenario.run(operation, Step.EXPORT_RETURNED);
        if (step == Step.REJOIN) {
            scenario.run(operation, Step.CHECK_UNWRITTEN);
        }
        scenario.take(operation, step);
        OpenOrders.Open order = scenario.volume.orders().all().get(0);

        scenario.send(new ReportResult(
                scenario.id, order.node().id(), order.id(), epoch, Outcome.Failed.because(code, "no")));

        assertThat(scenario.volume.replicas().has(scenario.replica(2), Replica.Standing.FAILED))
                .isTrue();
        assertThat(epoch.isBefore(scenario.volume.epoch())).isEqualTo(replaced);
        assertThat(scenario.send(rejoin) instanceof Reply.Accepted).isEqualTo(mayTryAgain);
    }

    private void drop(Fault.Cause cause, int replica) {
        scenario.fail(cause, replica);
        scenario.startEngine();
    }
}
