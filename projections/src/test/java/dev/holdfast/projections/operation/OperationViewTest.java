package dev.holdfast.projections.operation;

import static dev.holdfast.projections.History.IDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.event.OperationEvent.OperationAbandoned;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.event.OperationEvent.StepFinished;
import dev.holdfast.commands.event.OperationEvent.StepOverdue;
import dev.holdfast.commands.event.OperationEvent.StepStarted;
import dev.holdfast.commands.event.OrderEvent.OrderAnswered;
import dev.holdfast.commands.event.OrderEvent.OrderCancelled;
import dev.holdfast.commands.event.OrderEvent.OrderIssued;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.Order.DeleteReplica;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.projections.History;
import dev.holdfast.projections.operation.OperationView.StepState;
import dev.holdfast.projections.operation.OperationView.StepView;
import org.junit.jupiter.api.Test;

final class OperationViewTest {
    private final History<OperationView> history = new History<>(OperationView::fold);
    private final OperationId id = history.start(OperationKind.REBUILD);

    @Test
    void anOperationBelongsToWhoeverInitiatedIt() {
        assertThat(history.view().header())
                .extracting(
                        header -> header.actor().value(), OperationView.Header::target, OperationView.Header::startedAt)
                .containsExactly("admin", "data", history.now());
    }

    @Test
    void itWaitsOnItsOpenOrdersUntilEachIsAnsweredOrCancelled() {
        OrderIssued first = deleteOn("a");
        OrderIssued second = deleteOn("b");

        assertThat(history.then(first, second).waitingOn()).contains("delete-replica on a, delete-replica on b");
        assertThat(history.then(new OrderAnswered(first.orderId(), new Outcome.Done(), null))
                        .waitingOn())
                .contains("delete-replica on b");
        assertThat(history.then(new OrderCancelled(second.orderId())).waitingOn())
                .isEmpty();
    }

    @Test
    void itShowsWhyItIsBeingUndoneBeforeItHasEnded() {
        Reason reason = new Reason(Reason.Code.OVERTAKEN, "Detached.", EventId.next(IDS));

        OperationView view = history.then(
                started(Step.CREATE_TARGET),
                new StepFinished(id, Step.CREATE_TARGET),
                started(Step.COPY),
                new OperationAbandoned(id, OperationState.COMPENSATED, reason),
                started(Step.FENCE_TARGET));

        assertThat(view.hasEnded()).isFalse();
        assertThat(view.reason()).isEqualTo(reason);
        assertThat(view.steps())
                .extracting(StepView::state)
                .containsExactly(StepState.FINISHED, StepState.ABANDONED, StepState.RUNNING);
        assertThat(view.waitingOn().orElseThrow()).contains("engine that held the target");
    }

    @Test
    void itEndsWithItsOverdueStepOnRecordAndWaitsOnNoCleanUpThatIsStillOwed() {
        OperationView view = history.then(
                started(Step.DELETE_REPLICAS),
                deleteOn("away"),
                new StepOverdue(id, Step.DELETE_REPLICAS),
                new StepFinished(id, Step.DELETE_REPLICAS),
                new OperationEnded(id, OperationKind.REBUILD, OperationState.SUCCEEDED, null));

        assertThat(view.endedAt()).isEqualTo(history.now());
        assertThat(view.steps())
                .singleElement()
                .matches(step -> step.state() == StepState.OVERDUE && step.endedAt() != null);
        assertThat(view.waitingOn()).isEmpty();
    }

    private StepStarted started(Step step) {
        return new StepStarted(id, step, Epoch.FIRST);
    }

    private static OrderIssued deleteOn(String node) {
        return new OrderIssued(
                OrderId.next(IDS),
                History.node(node),
                new DeleteReplica(VolumeId.next(IDS), Epoch.FIRST, ReplicaId.next(IDS)));
    }
}
