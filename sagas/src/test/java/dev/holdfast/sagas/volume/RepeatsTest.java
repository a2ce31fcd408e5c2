package dev.holdfast.sagas.volume;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.VolumeCommand.AttachVolume;
import dev.holdfast.commands.VolumeCommand.GiveUp;
import dev.holdfast.commands.VolumeCommand.RepeatCreate;
import dev.holdfast.commands.VolumeCommand.ReportFinding;
import dev.holdfast.commands.VolumeCommand.UpdateVolume;
import dev.holdfast.commands.event.OperationEvent.StepOverdue;
import dev.holdfast.commands.event.VolumeEvent.VolumeDetached;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Finding;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.volume.Precondition;
import dev.holdfast.commands.volume.VolumeRequest;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class RepeatsTest {
    @Test
    void aRepeatedCreateGetsTheFirstAnswerEvenAfterAnUpdateAndADifferentOneIsRefused() {
        Scenario scenario = new Scenario();
        OperationId create = scenario.beginCreate(2);
        RepeatCreate repeat = new RepeatCreate(scenario.id, Scenario.spec(2), Precondition.NONE);
        assertThat(scenario.start(repeat)).isEqualTo(create);
        scenario.run(create, Step.CREATE_REPLICAS);
        scenario.start(new UpdateVolume(scenario.id, new VolumeRequest(null, 1, null), Precondition.NONE));

        assertThat(scenario.start(repeat)).isEqualTo(create);
        scenario.assertRecordsNothing(repeat);
        assertThat(scenario.refusalOf(new RepeatCreate(scenario.id, Scenario.spec(3), Precondition.NONE)))
                .isEqualTo(RefusalCode.NAME_TAKEN);
    }

    @Test
    void aRepeatedMoveJoinsTheFirstAndALateOneCannotFenceItsSuccessor() {
        Scenario scenario = Scenario.attached(2);
        AttachVolume move = scenario.attach(1, scenario.attachment());
        OperationId first = scenario.start(move);
        assertThat(scenario.start(move)).isEqualTo(first);

        scenario.start(scenario.attach(2, scenario.attachment()));

        assertThat(scenario.refusalOf(move)).isEqualTo(RefusalCode.ATTACHMENT_CHANGED);
    }

    @Test
    void aDeadlineTakesEffectOnceAndNotAfterItsStepIsOver() {
        Scenario scenario = Scenario.attached(2);
        OperationId detach = scenario.start(scenario.detach());
        scenario.run(detach, Step.AWAIT_ENGINE, Step.STOP_ATTACHMENT);
        scenario.assertRecordsNothing(new GiveUp(scenario.id, detach, Step.STOP_ATTACHMENT, scenario.volume.epoch()));
        scenario.take(detach, Step.WITHDRAW_EXPORTS);

        scenario.giveUp(detach, Step.WITHDRAW_EXPORTS);
        scenario.giveUp(detach, Step.WITHDRAW_EXPORTS);

        assertThat(scenario.events(StepOverdue.class)).hasSize(1);
        assertThat(scenario.events(VolumeDetached.class))
                .extracting(VolumeDetached::clean)
                .containsExactly(true);
    }

    @Test
    void aFindingFromAnEarlierEngineFailsAReplicaOnlyIfItIsAboutItsData() {
        Scenario scenario = Scenario.attached(3);
        Epoch earlier = scenario.volume.epoch();
        scenario.fail(Fault.Cause.UNREACHABLE, 2);
        scenario.startEngine();
        Function<Fault.Cause, ReportFinding> late = cause -> new ReportFinding(
                scenario.node(0).id(),
                new Finding.ReplicasFailed(
                        scenario.id,
                        scenario.attachment(),
                        earlier,
                        List.of(new Fault(scenario.replica(1), cause, "late"))));

        scenario.assertRecordsNothing(late.apply(Fault.Cause.UNREACHABLE));
        scenario.send(late.apply(Fault.Cause.IO_ERROR));

        assertThat(scenario.inSync()).containsExactly(scenario.replica(0));
    }
}
