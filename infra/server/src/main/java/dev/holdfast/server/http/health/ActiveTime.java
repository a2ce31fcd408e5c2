package dev.holdfast.server.http.health;

import dev.holdfast.commands.operation.Step;
import dev.holdfast.projections.operation.OperationView;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** How long an operation has run, without the steps that rightly take as long as there is data to copy. */
final class ActiveTime {
    private static final Set<Step> OPEN_ENDED = Set.of(
            Step.COPY,
            Step.RESYNC,
            Step.SCRUB,
            Step.CHECK_SNAPSHOT,
            Step.RECHECK_SNAPSHOT,
            Step.MERGE_LAYERS,
            Step.FETCH_LAYERS,
            Step.FILL_REPLICAS,
            Step.AWAIT_CLIENT,
            Step.AWAIT_CLONE,
            Step.AWAIT_SOURCE,
            Step.AWAIT_VOLUME);

    private ActiveTime() {}

    static Duration of(Instant start, List<OperationView.StepView> steps, Instant now) {
        return steps.stream()
                .filter(step -> OPEN_ENDED.contains(step.step()))
                .map(step -> Duration.between(step.startedAt(), Objects.requireNonNullElse(step.endedAt(), now)))
                .reduce(Duration.between(start, now), Duration::minus);
    }
}
