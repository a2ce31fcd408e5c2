package simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.aggregates.AggregateState;
import dev.holdfast.aggregates.volume.state.OutlineFold;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.server.log.CheckpointJson;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Axon's 566: what is folded from a checkpoint has to equal a full replay, here for every state that faults lead to. */
final class CheckpointsTest {
    @Test
    void everyStateReadsBackTheSameAndInTheSameOrder() {
        for (long seed = 1; seed <= 6; seed++) {
            Map<String, AggregateState> states = new HashMap<>();
            Map<String, OutlineFold> outlines = new HashMap<>();
            for (Logged logged : Simulation.stormOf(seed)) {
                requireKept(
                        states.compute(logged.aggregateId(), (id, before) -> AggregateState.after(before, logged)),
                        AggregateState.class);
                if (logged.aggregateType() == AggregateType.VOLUME) {
                    requireKept(
                            outlines.compute(
                                    logged.aggregateId(),
                                    (id, before) -> (before == null ? OutlineFold.BLANK : before).on(logged)),
                            OutlineFold.class);
                }
            }
        }
    }

    @Test
    void aDamagedOneIsNone() {
        assertThat(CheckpointJson.read("{\"volume\": {".getBytes(UTF_8), AggregateState.class))
                .isEmpty();
    }

    private static <S> void requireKept(S state, Class<S> type) {
        byte[] written = CheckpointJson.write(state);
        S read = CheckpointJson.read(written, type).orElseThrow();
        assertThat(read).isEqualTo(state);
        assertThat(Arrays.equals(CheckpointJson.write(read), written)).isTrue();
    }
}
