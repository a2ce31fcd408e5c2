package dev.holdfast.server.http.overload;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class BufferLimitTest {
    @Test
    void theOldestTransfersMakeRoomAndOneThatHasEndedCostsNothing() {
        BufferLimit limit = new BufferLimit(3 * BufferLimit.OVERHEAD_BYTES);
        List<String> dropped = new ArrayList<>();
        BufferLimit.Body a = limit.begin(() -> dropped.add("a"));
        BufferLimit.Body b = limit.begin(() -> dropped.add("b"));
        limit.begin(() -> dropped.add("c"));
        assertThat(b.end()).isTrue();
        BufferLimit.Body d = limit.begin(() -> dropped.add("d"));
        assertThat(dropped).isEmpty();

        assertThat(d.grow(1)).isTrue();
        assertThat(dropped).containsExactly("a");
        assertThat(a.grow(1)).isFalse();
        assertThat(a.end()).isFalse();
        assertThat(d.grow(10 * BufferLimit.OVERHEAD_BYTES)).as("alone").isTrue();
        b.drop();
        assertThat(dropped).containsExactly("a", "c");
    }
}
