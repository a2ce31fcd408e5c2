package dev.holdfast.sagas.volume;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.aggregates.volume.state.OpenOrders;
import dev.holdfast.aggregates.volume.state.OutlineFold;
import dev.holdfast.aggregates.volume.state.Replica;
import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.VolumeCommand.ReportResult;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.event.ReplicaEvent;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.order.ReplicaReport;
import dev.holdfast.commands.recovery.VolumeOutline;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.Precondition;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the rules make of a node's word that a replica's files are, or may be, an earlier copy. */
final class ChangedFilesTest {
    @Test
    void aReplicaThatIsFoundUnflushedAfterACleanDetachIsResynchronisedFromOneThatWasNot() {
        Scenario scenario = Scenario.attached(3);
        OperationId detach = scenario.start(scenario.detach());
        scenario.run(detach, Step.AWAIT_ENGINE, Step.STOP_ATTACHMENT);
        scenario.take(detach, Step.WITHDRAW_EXPORTS);

        scenario.volume
                .orders()
                .all()
                .forEach(open ->
                        answer(scenario, open, new ReplicaReport(7, open.node().equals(scenario.node(0)))));

        assertThat(scenario.events(ReplicaEvent.ResyncRequired.class))
                .containsExactly(new ReplicaEvent.ResyncRequired(scenario.replica(1), List.of(scenario.replica(0))));
        assertThat(scenario.volume.health()).isEqualTo(Health.DEGRADED);
    }

    @Test
    void whenEveryReplicaIsFoundUnflushedOneStaysTheSourceAndNoneIsDropped() {
        Scenario scenario = Scenario.created(3);
        scenario.take(scenario.start(scenario.attach(0, null)), Step.EXPORT_REPLICAS);

        scenario.volume.orders().all().forEach(open -> answer(scenario, open, new ReplicaReport(7, true)));

        assertThat(scenario.inSync()).hasSize(3);
        assertThat(scenario.volume.replicas().having(Replica.Standing.IN_SYNC)).hasSize(1);
    }

    @Test
    void aLoneMemberCanBeSalvagedOnceItHasFailedItsCheckAndThenNoSerialIsAskedOfIt() {
        Scenario scenario = new Scenario();
        scenario.take(scenario.beginCreate(1), Step.CREATE_REPLICAS);
        answer(scenario, scenario.volume.orders().all().get(0), new ReplicaReport(7, false));
        scenario.send(new VolumeCommand.DropAbsentReplicas(scenario.id, List.of(scenario.replica(0))));
        var salvage = new VolumeCommand.SalvageVolume(scenario.id, scenario.replica(0), true, Precondition.NONE);
        assertThat(scenario.refusalOf(salvage))
                .as("while its node may only be away")
                .isEqualTo(RefusalCode.NOT_SALVAGEABLE);
        failCheck(scenario, FailureCode.ERROR, earlierCopy(scenario));
        assertThat(outline(scenario).serialOf(scenario.replica(0))).contains(7L);

        scenario.start(salvage);

        assertThat(scenario.volume.health()).isEqualTo(Health.HEALTHY);
        assertThat(outline(scenario).serialOf(scenario.replica(0))).isEmpty();
    }

    @Test
    void aMemberWhoseFilesAreMissingCannotBeSalvaged() {
        Scenario scenario = Scenario.created(1);
        scenario.send(new VolumeCommand.DropAbsentReplicas(scenario.id, List.of(scenario.replica(0))));
        failCheck(scenario, FailureCode.MISSING, null);

        assertThat(scenario.refusalOf(
                        new VolumeCommand.SalvageVolume(scenario.id, scenario.replica(0), true, Precondition.NONE)))
                .isEqualTo(RefusalCode.NOT_SALVAGEABLE);
        assertThat(scenario.volume.health()).isEqualTo(Health.FAULTED);
    }

    private static ReplicaReport earlierCopy(Scenario scenario) {
        return new ReplicaReport(3, false, new ReplicaReport.Contents(scenario.volume.shape(), List.of()));
    }

    private static void failCheck(Scenario scenario, FailureCode code, ReplicaReport report) {
        OpenOrders.Open check = scenario.volume.orders().all().get(0);
        scenario.send(new ReportResult(
                scenario.id,
                check.node().id(),
                check.id(),
                check.order().epoch(),
                Outcome.Failed.because(code, "unfit"),
                report));
    }

    private static void answer(Scenario scenario, OpenOrders.Open open, ReplicaReport report) {
        ReportResult plain = scenario.success(open);
        scenario.send(new ReportResult(
                plain.volumeId(), plain.nodeId(), plain.orderId(), plain.epoch(), plain.outcome(), report));
    }

    private static VolumeOutline outline(Scenario scenario) {
        OutlineFold outliner = OutlineFold.BLANK;
        for (Recorded recorded : scenario.log) {
            outliner =
                    outliner.on(new Logged(1, Instant.EPOCH, AggregateType.VOLUME, scenario.id.value(), 0, recorded));
        }
        return outliner.outline().orElseThrow();
    }
}
