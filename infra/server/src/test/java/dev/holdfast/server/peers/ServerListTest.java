package dev.holdfast.server.peers;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class ServerListTest {
    private final ServerList servers = new ServerList(List.of(
            entry("well", 1, true, false),
            entry("slow", 4, true, false),
            entry("reconnecting", 1, false, false),
            entry("dead", 3, false, false),
            entry("buried", 60, false, true),
            entry("frozen", 6, true, false),
            entry("frozen again before it signed", 60, true, true)));

    @Test
    void theDeadAndTheFrozenAreEvicted() {
        assertThat(servers.toEvict(Duration.ofMinutes(1)))
                .extracting(ServerList.Entry::instance)
                .containsExactly("dead", "frozen", "frozen again before it signed");
    }

    @Test
    void aServerThatWasCutOffItselfEndsNoConnections() {
        assertThat(servers.toEvict(Duration.ofSeconds(2)))
                .extracting(ServerList.Entry::instance)
                .containsExactly("dead");
    }

    private static ServerList.Entry entry(String instance, int silentSeconds, boolean connected, boolean evicted) {
        return new ServerList.Entry(instance, "host", Duration.ofSeconds(silentSeconds), connected, evicted, 0);
    }
}
