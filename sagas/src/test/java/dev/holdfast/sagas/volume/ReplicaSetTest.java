package dev.holdfast.sagas.volume;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.aggregates.volume.state.Attachment;
import dev.holdfast.aggregates.volume.state.OpenOrders;
import dev.holdfast.commands.VolumeCommand.FinishOperation;
import dev.holdfast.commands.VolumeCommand.Reconcile;
import dev.holdfast.commands.VolumeCommand.ReportFinding;
import dev.holdfast.commands.VolumeCommand.ReportResult;
import dev.holdfast.commands.VolumeCommand.SalvageVolume;
import dev.holdfast.commands.VolumeCommand.StartResync;
import dev.holdfast.commands.VolumeCommand.TrimReplica;
import dev.holdfast.commands.event.EngineEvent.EngineOrdered;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaDiscarded;
import dev.holdfast.commands.event.VolumeEvent.VolumeDetached;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Finding;
import dev.holdfast.commands.order.Order.DeleteReplica;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.volume.Difference.OrphanReplica;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.Precondition;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReplicaSetTest {
    @Property(seed = "1", tries = 300)
    void theSetIsNeverEmptyAndAnEngineAlwaysHasAllOfIt(@ForAll long seed) {
        Random random = new Random(seed);
        Scenario scenario = Scenario.attached(3);
        while (scenario.volume.is(Attachment.Phase.ATTACHED)) {
            int replica = random.nextInt(3);
            if (random.nextInt(3) == 0) {
                scenario.send(scenario.remove(replica));
            } else {
                scenario.fail(
                        random.nextBoolean() ? Fault.Cause.IO_ERROR : Fault.Cause.UNREACHABLE,
                        replica,
                        random.nextInt(3));
            }
            assertThat(scenario.inSync()).isNotEmpty();
            if (random.nextBoolean()
                    && scenario.volume.operations().startingEngine().isPresent()) {
                scenario.startEngine();
                List<EngineOrdered> engines = scenario.events(EngineOrdered.class);
                assertThat(engines.get(engines.size() - 1).replicaIds()).hasSameElementsAs(scenario.inSync());
            }
        }
        assertThat(scenario.volume.health()).isEqualTo(Health.FAULTED);
    }

    @Test
    void aDroppedReplicaIsTakenBackIfTheRestFailBeforeAnEngineRanWithoutIt() {
        Scenario scenario = Scenario.attached(2);
        scenario.fail(Fault.Cause.UNREACHABLE, 0);

        scenario.fail(Fault.Cause.IO_ERROR, 1);

        assertThat(scenario.inSync()).containsExactly(scenario.replica(0));
    }

    @Test
    void aDroppedReplicaStaysOutOnceAnEngineRanWithoutIt() {
        Scenario scenario = Scenario.attached(2);
        scenario.fail(Fault.Cause.UNREACHABLE, 0);
        scenario.startEngine();

        scenario.fail(Fault.Cause.IO_ERROR, 1);

        assertThat(scenario.inSync()).containsExactly(scenario.replica(1));
        assertThat(scenario.volume.health()).isEqualTo(Health.FAULTED);
    }

    @Test
    void aRemovalThatNoSurvivorConfirmsIsUndoneAndAnAttachUnderWayStartsOverWithIt() {
        Scenario scenario = Scenario.created(2);
        OperationId removal = scenario.start(scenario.remove(0));
        scenario.take(removal, Step.AWAIT_ENGINE);
        scenario.take(removal, Step.VERIFY_SURVIVOR);

        scenario.run(scenario.start(scenario.attach(0, null)), Step.EXPORT_REPLICAS);

        scenario.giveUp(removal, Step.VERIFY_SURVIVOR);
        scenario.startEngine();

        assertThat(scenario.events(EngineOrdered.class))
                .singleElement()
                .satisfies(engine ->
                        assertThat(engine.replicaIds()).containsExactly(scenario.replica(1), scenario.replica(0)));
        assertThat(scenario.events(ReplicaDiscarded.class)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theClientNodesSilenceCostsItsReplicaOnlyIfThatNodeItselfBlamesIt(boolean blames) {
        Scenario scenario = Scenario.attached(3);
        Epoch running = scenario.volume.epoch();
        scenario.fail(Fault.Cause.UNREACHABLE, 2);
        OperationId reconfigure =
                scenario.volume.operations().startingEngine().orElseThrow().id();
        scenario.take(reconfigure, Step.EXPORT_REPLICAS);
        List<OpenOrders.Open> exports = scenario.volume.orders().all();
        scenario.send(scenario.success(exports.get(1)));
        scenario.giveUp(reconfigure, Step.EXPORT_REPLICAS);

        List<ReplicaId> silent = List.of(scenario.replica(blames ? 0 : 2));
        scenario.send(new ReportFinding(
                scenario.node(0).id(),
                new Finding.ReplicasSilent(scenario.id, scenario.attachment(), running, silent, true)));
        scenario.send(scenario.success(exports.get(0)));
        scenario.run(reconfigure, Step.START_ENGINE);

        assertThat(scenario.volume.engine().isRunning()).isTrue();
        assertThat(scenario.inSync().contains(scenario.replica(0))).isEqualTo(!blames);
        assertThat(scenario.inSync()).contains(scenario.replica(1));
    }

    @Test
    void aReconfigureWaitsForItsOnlyMemberUntilTheEngineHoldsNoLonger() {
        Scenario scenario = Scenario.attached(2);
        Epoch running = removeTheFirstAndHearNothing(scenario);
        scenario.assertRecordsNothing(new ReportFinding(
                scenario.node(0).id(),
                new Finding.ReplicasSilent(
                        scenario.id, scenario.attachment(), running, List.of(scenario.replica(1)), true)));
        assertThat(scenario.volume.is(Attachment.Phase.ATTACHED)).isTrue();

        scenario.send(new ReportFinding(
                scenario.node(0).id(),
                new Finding.ReplicasSilent(
                        scenario.id, scenario.attachment(), running, List.of(scenario.replica(1)), false)));

        assertThat(scenario.volume.is(Attachment.Phase.ABORTING)).isTrue();
        assertThat(scenario.inSync()).contains(scenario.replica(0));
    }

    @Test
    void aSilentMemberIsStillAwaitedWhileThereIsNoOtherToGoOnWith() {
        Scenario scenario = Scenario.attached(3);
        Epoch running = removeTheFirstAndHearNothing(scenario);

        scenario.assertRecordsNothing(new ReportFinding(
                scenario.node(0).id(),
                new Finding.ReplicasSilent(
                        scenario.id, scenario.attachment(), running, List.of(scenario.replica(1)), false)));
    }

    @Test
    void aReplicaWhoseLastFlushOrResyncFailsIsDropped() {
        Scenario scenario = Scenario.attached(3);
        scenario.start(scenario.attach(0, scenario.attachment()));
        scenario.startEngine();
        OperationId resync = scenario.start(new StartResync(scenario.id, scenario.replica(2), scenario.node(0)));
        scenario.take(resync, Step.AWAIT_ENGINE);
        scenario.take(resync, Step.RESYNC);
        failLastOrder(scenario, 2);
        assertThat(scenario.inSync()).containsExactly(scenario.replica(0), scenario.replica(1));

        scenario.startEngine();
        OperationId detach = scenario.start(scenario.detach());
        scenario.run(detach, Step.AWAIT_ENGINE, Step.STOP_ATTACHMENT);
        scenario.take(detach, Step.WITHDRAW_EXPORTS);
        failLastOrder(scenario, 1);
        assertThat(scenario.inSync()).containsExactly(scenario.replica(0));
    }

    @Test
    void aWithdrawalWhoseFlushFailsStillFencesADeadNodesEngine() {
        Scenario scenario = Scenario.attached(1);
        OperationId detach = scenario.start(scenario.detach());
        scenario.take(detach, Step.AWAIT_ENGINE);
        scenario.take(detach, Step.STOP_ATTACHMENT);
        scenario.giveUp(detach, Step.STOP_ATTACHMENT);
        scenario.take(detach, Step.WITHDRAW_EXPORTS);

        failLastOrder(scenario, 0);

        assertThat(scenario.events(VolumeDetached.class))
                .extracting(VolumeDetached::clean)
                .containsExactly(false);
    }

    private static void failLastOrder(Scenario scenario, int blamed) {
        List<OpenOrders.Open> open = scenario.volume.orders().all();
        OpenOrders.Open last = open.get(open.size() - 1);
        Fault fault = new Fault(scenario.replica(blamed), Fault.Cause.IO_ERROR, "flush failed");
        scenario.send(new ReportResult(
                scenario.id,
                last.node().id(),
                last.id(),
                last.order().epoch(),
                new Outcome.Failed(FailureCode.ERROR, "failed", List.of(fault))));
    }

    @Test
    void aFailedReplicaIsKeptUntilItsSuccessorIsInSync() {
        Scenario scenario = Scenario.attached(2);
        scenario.fail(Fault.Cause.UNREACHABLE, 1);
        scenario.startEngine();

        scenario.assertRecordsNothing(new TrimReplica(scenario.id, scenario.replica(1), true));
        assertThat(scenario.refusalOf(scenario.remove(0))).isEqualTo(RefusalCode.LAST_REPLICA);
    }

    @Test
    void aPartialCopyCannotBeSalvaged() {
        Scenario scenario = Scenario.created(1);
        OperationId rebuild = scenario.beginRebuild();
        scenario.startEngine();
        scenario.run(rebuild, Step.CREATE_TARGET, Step.EXPORT_TARGET, Step.AWAIT_ENGINE);
        scenario.take(rebuild, Step.COPY);
        scenario.fail(Fault.Cause.UNREACHABLE, 0, 3);
        scenario.take(rebuild, Step.FENCE_TARGET);
        scenario.take(rebuild, Step.DELETE_REPLICAS);
        scenario.giveUp(rebuild, Step.DELETE_REPLICAS);
        scenario.send(new FinishOperation(scenario.id, rebuild, true));

        assertThat(scenario.volume.health()).isEqualTo(Health.FAULTED);
        assertThat(scenario.refusalOf(new SalvageVolume(scenario.id, scenario.replica(3), true, Precondition.NONE)))
                .isEqualTo(RefusalCode.NOT_SALVAGEABLE);
    }

    @Test
    void onlyAFileThatThisVolumeHasDeletedBeforeIsGarbage() {
        Scenario scenario = Scenario.created(2);
        Reconcile orphan = new Reconcile(scenario.node(2), new OrphanReplica(scenario.id, scenario.replica(0), "path"));
        scenario.assertRecordsNothing(orphan);

        scenario.run(scenario.start(scenario.remove(0)), Step.AWAIT_ENGINE, Step.VERIFY_SURVIVOR, Step.DELETE_REPLICAS);
        scenario.start(orphan);

        assertThat(scenario.volume.orders().of(DeleteReplica.class))
                .extracting(DeleteReplica::replicaId)
                .containsExactly(scenario.replica(0));
    }

    /** Returns the epoch of the engine that still runs. */
    private static Epoch removeTheFirstAndHearNothing(Scenario scenario) {
        Epoch running = scenario.volume.epoch();
        scenario.start(scenario.remove(0));
        OperationId reconfigure =
                scenario.volume.operations().startingEngine().orElseThrow().id();
        scenario.take(reconfigure, Step.EXPORT_REPLICAS);
        scenario.giveUp(reconfigure, Step.EXPORT_REPLICAS);
        return running;
    }
}
