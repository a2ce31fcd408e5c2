package dev.holdfast.server.http.health;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.operation.Step;
import dev.holdfast.projections.operation.OperationView;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

final class ActiveTimeTest {
    @Test
    void anImportsUploadAndCopyDoNotCountButAStepThatHangsDoes() {
        assertThat(ActiveTime.of(
                        at(0),
                        List.of(
                                step(Step.OPEN_UPLOAD, 0, at(2)),
                                step(Step.AWAIT_CLIENT, 2, at(3000)),
                                step(Step.SEAL_UPLOAD, 3000, at(3001)),
                                step(Step.FILL_REPLICAS, 3001, null)),
                        at(9000)))
                .hasSeconds(3);
        assertThat(ActiveTime.of(at(0), List.of(step(Step.CREATE_REPLICAS, 1, null)), at(9000)))
                .hasSeconds(9000);
    }

    private static OperationView.StepView step(Step step, long start, @Nullable Instant end) {
        return new OperationView.StepView(
                step, end == null ? OperationView.StepState.RUNNING : OperationView.StepState.FINISHED, at(start), end);
    }

    private static Instant at(long second) {
        return Instant.ofEpochSecond(second);
    }
}
