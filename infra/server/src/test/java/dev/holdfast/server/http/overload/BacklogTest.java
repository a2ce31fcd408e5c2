package dev.holdfast.server.http.overload;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class BacklogTest {
    @Test
    void theOldestTransfersMakeRoomAndOneThatHasEndedCostsNothing() {
        Backlog backlog = new Backlog(3 * Backlog.OVERHEAD_BYTES);
        List<String> dropped = new ArrayList<>();
        Backlog.Transfer a = backlog.begin(() -> dropped.add("a"));
        Backlog.Transfer b = backlog.begin(() -> dropped.add("b"));
        backlog.begin(() -> dropped.add("c"));
        assertThat(b.end()).isTrue();
        Backlog.Transfer d = backlog.begin(() -> dropped.add("d"));
        assertThat(dropped).isEmpty();

        assertThat(d.grow(1)).isTrue();
        assertThat(dropped).containsExactly("a");
        assertThat(a.grow(1)).isFalse();
        assertThat(a.end()).isFalse();
        assertThat(d.grow(10 * Backlog.OVERHEAD_BYTES)).as("alone").isTrue();
        b.drop();
        assertThat(dropped).containsExactly("a", "c");
    }
}
