package dev.holdfast.sagas.volume;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.aggregates.volume.state.OpenOrders;
import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.VolumeCommand.ReportResult;
import dev.holdfast.commands.VolumeCommand.TakeStep;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaFailed;
import dev.holdfast.commands.event.VolumeEvent.IoHeld;
import dev.holdfast.commands.event.VolumeEvent.VolumeFaulted;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.Drops;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.order.ReplicaReport;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.volume.Difference;
import dev.holdfast.commands.volume.Health;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the log makes of an engine that may have gone on without a replica. */
class PermitTest {
    private static final Instant THEN = Instant.parse("2030-01-01T00:00:00Z");

    private final Scenario scenario = Scenario.created(3);
    private Epoch permitted;

    @BeforeEach
    void attach() {
        scenario.recorded = true;
        scenario.start(scenario.attach(0, null));
        scenario.startEngine();
        permitted = scenario.volume.epoch();
    }

    @Test
    void aMoveLearnsOfADropFromTheRecordsAndDatesIt() {
        move();
        exported(2);
        exported(1, 2);

        assertThat(scenario.inSync()).containsExactly(scenario.replica(0), scenario.replica(1));
        assertThat(scenario.events(ReplicaFailed.class)).singleElement().returns(THEN, ReplicaFailed::happenedAt);
    }

    @Test
    void oneRecordOfThreeFaultsTheVolumeUntilAnotherReturns() {
        faultWithTheThirdReplicasRecordAlone();

        answer(Order.WithdrawExport.class, 1, new Drops(permitted, drops(2)));
        answer(Order.VerifyReplica.class, 1, null);

        assertThat(scenario.volume.health()).isEqualTo(Health.DEGRADED);
        assertThat(scenario.inSync()).doesNotContain(scenario.replica(2));
    }

    @Test
    void aReplicaWhoseFilesWereAwayIsAskedForItsRecordWhenTheyReturn() {
        faultWithTheThirdReplicasRecordAlone();
        answer(Order.WithdrawExport.class, 1, null);
        answer(Order.VerifyReplica.class, 1, null);
        answer(Order.WithdrawExport.class, 2, new Drops(permitted, drops()));
        scenario.assertRecordsNothing(returned(2));

        scenario.start(returned(1));
        answer(Order.WithdrawExport.class, 1, new Drops(permitted, drops(2)));
        answer(Order.VerifyReplica.class, 1, null);

        assertThat(scenario.volume.health()).isEqualTo(Health.DEGRADED);
        assertThat(scenario.inSync()).doesNotContain(scenario.replica(2));
    }

    @Test
    void aReplicaThatIsKnownToBeDroppedNeedNotShowItsRecord() {
        move();

        exported(1, 2);

        assertThat(scenario.volume.permit().isOpen()).isFalse();
        assertThat(scenario.inSync()).containsExactly(scenario.replica(0), scenario.replica(1));
    }

    @Test
    void aRecordThatWasMadeAnewIsNoWitness() {
        move();
        exported(2);
        answer(Order.ExportReplica.class, 1, new Drops(scenario.volume.epoch(), List.of()));

        assertThat(scenario.volume.permit().isOpen()).isTrue();
    }

    @Test
    void belowAMajorityTheEnginesOwnWordLetsTheVolumeGoOn() {
        scenario.fail(Fault.Cause.UNREACHABLE, 1, 2);
        OperationId reconfigure =
                scenario.volume.operations().startingEngine().orElseThrow().id();
        scenario.take(reconfigure, Step.EXPORT_REPLICAS);
        exported(0);
        scenario.assertRecordsNothing(new TakeStep(scenario.id, reconfigure, Step.START_ENGINE, false));

        revoked();
        scenario.run(reconfigure, Step.START_ENGINE);

        assertThat(scenario.volume.engine().isRunning()).isTrue();
        assertThat(scenario.inSync()).containsExactly(scenario.replica(0));
    }

    @ParameterizedTest
    @ValueSource(strings = {"a layout operation", "the engine's report", "a removal"})
    void withTheEngineGoneTheClientWaitsForReplicasThatTheLogHadGivenUp(String cause) {
        for (int replica : List.of(1, 2)) {
            switch (cause) {
                case "a layout operation" ->
                    scenario.send(new VolumeCommand.GoOnWithout(scenario.id, List.of(scenario.replica(replica))));
                case "a removal" -> scenario.send(scenario.remove(replica));
                default -> scenario.fail(Fault.Cause.UNREACHABLE, 1, 2);
            }
        }
        assertThat(scenario.inSync()).containsExactly(scenario.replica(0));
        OperationId reconfigure =
                scenario.volume.operations().startingEngine().orElseThrow().id();
        scenario.take(reconfigure, Step.EXPORT_REPLICAS);
        exported(0);
        revocation(new Outcome.Failed(FailureCode.LOST, "The engine is gone.", List.of()));
        assertThat(scenario.events(IoHeld.class)).hasSize(1);
        assertThat(scenario.volume.health()).isEqualTo(Health.DEGRADED);

        scenario.take(reconfigure, Step.EXPORT_REPLICAS);
        exported(0);
        scenario.giveUp(reconfigure, Step.EXPORT_REPLICAS);
        revocation(new Outcome.Failed(FailureCode.LOST, "The engine is gone.", List.of()));
        scenario.assertRecordsNothing(new TakeStep(scenario.id, reconfigure, Step.START_ENGINE, false));

        exported(2);
        scenario.giveUp(reconfigure, Step.EXPORT_REPLICAS);
        scenario.run(reconfigure, Step.START_ENGINE);
        assertThat(scenario.volume.engine().isRunning()).isTrue();
        assertThat(scenario.inSync()).containsExactly(scenario.replica(0), scenario.replica(2));
        assertThat(scenario.events(VolumeFaulted.class)).isEmpty();
    }

    @Test
    void ifTheEngineDroppedTheOneThatTheLogKeptTheOthersAreTakenBack() {
        scenario.fail(Fault.Cause.IO_ERROR, 1, 2);
        scenario.take(
                scenario.volume.operations().startingEngine().orElseThrow().id(), Step.EXPORT_REPLICAS);

        revoked(0);

        assertThat(scenario.inSync()).containsExactlyInAnyOrder(scenario.replica(1), scenario.replica(2));
        assertThat(scenario.volume.health()).isEqualTo(Health.FAULTED);
    }

    @Test
    void aNewcomerHasItsSeatFromWhenItsSpliceIsOrderedAndIsNoWitnessBeforeItIsRecorded() {
        OperationId rebuild = scenario.beginRebuild();
        scenario.run(rebuild, Step.CREATE_TARGET, Step.EXPORT_TARGET, Step.AWAIT_ENGINE, Step.COPY);
        scenario.take(rebuild, Step.SPLICE);
        assertThat(scenario.volume.permit().members()).hasSize(3);
        assertThat(scenario.volume.permit().needed()).isEqualTo(2);

        scenario.send(scenario.success(scenario.volume.orders().all().get(0)));

        assertThat(scenario.volume.permit().members()).hasSize(4);
    }

    private void faultWithTheThirdReplicasRecordAlone() {
        OperationId move = move();
        exported(2);
        scenario.giveUp(move, Step.EXPORT_REPLICAS);
        OperationId detach = scenario.volume
                .operations()
                .ofKind(OperationKind.DETACH)
                .orElseThrow()
                .id();
        scenario.run(detach, Step.AWAIT_ENGINE, Step.STOP_ATTACHMENT);
        scenario.take(detach, Step.WITHDRAW_EXPORTS);
        scenario.giveUp(detach, Step.WITHDRAW_EXPORTS);
        answer(Order.VerifyReplica.class, 2, null);
        assertThat(scenario.volume.health()).isEqualTo(Health.FAULTED);
        assertThat(scenario.inSync()).hasSize(3);
    }

    private VolumeCommand returned(int replica) {
        return new VolumeCommand.Reconcile(
                scenario.node(replica), new Difference.ReturnedReplica(scenario.id, scenario.replica(replica)));
    }

    private OperationId move() {
        OperationId move = scenario.start(scenario.attach(2, scenario.attachment()));
        scenario.take(move, Step.EXPORT_REPLICAS);
        return move;
    }

    private void exported(int replica, int... dropped) {
        answer(Order.ExportReplica.class, replica, new Drops(permitted, drops(dropped)));
    }

    private void revoked(int... dropped) {
        revocation(new Outcome.Revoked(new Drops(permitted, drops(dropped))));
    }

    private void revocation(Outcome outcome) {
        OpenOrders.Open open = scenario.volume.orders().all().stream()
                .filter(each -> each.order() instanceof Order.RevokePermit)
                .findFirst()
                .orElseThrow();
        scenario.send(new ReportResult(
                scenario.id, open.node().id(), open.id(), open.order().epoch(), outcome));
    }

    private void answer(Class<? extends Order.OnReplica> type, int replica, Drops record) {
        OpenOrders.Open open = scenario.volume.orders().all().stream()
                .filter(each -> type.isInstance(each.order()) && each.node().equals(scenario.node(replica)))
                .findFirst()
                .orElseThrow();
        scenario.send(new ReportResult(
                scenario.id,
                open.node().id(),
                open.id(),
                open.order().epoch(),
                scenario.success(open).outcome(),
                new ReplicaReport(1, false).with(record)));
    }

    private List<Fault> drops(int... replicas) {
        return IntStream.of(replicas)
                .mapToObj(index -> new Fault(scenario.replica(index), Fault.Cause.UNREACHABLE, "silent", THEN))
                .toList();
    }
}
