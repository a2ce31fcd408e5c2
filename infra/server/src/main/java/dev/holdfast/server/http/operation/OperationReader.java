package dev.holdfast.server.http.operation;

import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.summary.Progress;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.sagas.request.Lookups;
import dev.holdfast.server.http.overload.AdmissionControl;
import dev.holdfast.server.runtime.backup.BackupScheduler;
import dev.holdfast.server.runtime.cluster.ClusterSagaRunner;
import dev.holdfast.server.runtime.node.Measurements;
import dev.holdfast.server.runtime.node.OperationProgress;
import dev.holdfast.server.runtime.saga.ParkedEvents;
import dev.holdfast.server.views.RecentOperations;
import dev.holdfast.server.views.ViewReader;
import dev.holdfast.server.views.ViewSubscriptions;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Operations as the API gives them: the view, with live progress. */
@Singleton
public record OperationReader(
        ViewReader views,
        RecentOperations recent,
        ViewSubscriptions subscriptions,
        Measurements measurements,
        OperationProgress progress,
        ParkedEvents parked,
        ClusterSagaRunner clusterSagas,
        BackupScheduler backups) {

    /** The operation once it has ended, or as it stands after {@code timeout}. */
    CompletionStage<OperationInfo> await(OperationId id, Duration timeout) {
        // One that has just started needs no look before its signal, or before a second has passed without one.
        AtomicBoolean first = new AtomicBoolean(true);
        return AdmissionControl.longPoll(
                        subscriptions.operations(),
                        id,
                        timeout,
                        () -> first.getAndSet(false) && recent.seemsToRun(id)
                                ? Optional.<OperationView>empty()
                                : recent.ended(id)
                                        .or(() -> Optional.of(views.read(current -> Lookups.operation(current, id)))),
                        found -> found.filter(OperationView::hasEnded).isPresent())
                .thenApply(found -> present(
                                List.of(found.orElseGet(() -> views.read(current -> Lookups.operation(current, id)))))
                        .get(0));
    }

    public List<OperationInfo> present(List<OperationView> operations) {
        Map<OperationId, String> errors =
                operations.stream().allMatch(OperationView::hasEnded) ? Map.of() : parked.errors();
        return operations.stream()
                .map(operation ->
                        present(operation, errors.get(operation.header().id())))
                .toList();
    }

    private OperationInfo present(OperationView operation, @Nullable String error) {
        OperationView.Header header = operation.header();
        String waitingOn = error == null
                ? operation
                        .waitingOn()
                        .map(plain -> failing(header.id())
                                .or(() -> clusterSagas.waitingOn(header.id()))
                                .orElse(plain))
                        .or(() -> operation.hasEnded() ? Optional.empty() : backups.waitingOn(header.id()))
                        .orElse(null)
                : "a restart of the server, as it is parked after an error: " + error;
        return new OperationInfo(
                header.id(),
                header.kind(),
                header.target(),
                header.targetId(),
                operation.replicaId(),
                header.actor(),
                header.note(),
                operation.state(),
                operation.reason(),
                waitingOn,
                operation.hasEnded()
                        ? null
                        : progress.of(operation).or(() -> drained(header)).orElse(null),
                operation.steps().stream()
                        .map(step -> new OperationInfo.StepInfo(
                                step.step(), TypeNames.spell(step.state()), step.startedAt(), step.endedAt()))
                        .toList(),
                header.startedAt(),
                operation.endedAt());
    }

    private Optional<String> failing(OperationId operation) {
        return measurements
                .failingFor(operation)
                .flatMap(failing -> views.peek(current -> current.node(failing.getKey()))
                        .filter(NodeView::reachable)
                        .map(node -> node.node() + ", where the order "
                                + failing.getValue().order() + " keeps failing: "
                                + failing.getValue().error()));
    }

    /** A drain's progress is in whole replicas, by the space that they were promised. */
    private Optional<Progress> drained(OperationView.Header header) {
        return header.kind() != OperationKind.DRAIN
                ? Optional.empty()
                : views.peek(current -> current.node(new NodeId(header.targetId())))
                        .flatMap(node -> Optional.ofNullable(node.standing().drain())
                                .map(drain -> {
                                    Size total = drain.started().reservedBytes();
                                    Size moved = total.minus(node.reservedInAll());
                                    long rate = moved.bytes()
                                            / Math.max(
                                                    1,
                                                    Duration.between(header.startedAt(), Instant.now())
                                                            .toSeconds());
                                    return new Progress(
                                            moved,
                                            total,
                                            rate,
                                            rate == 0
                                                    ? null
                                                    : node.reservedInAll().bytes() / rate);
                                }));
    }
}
