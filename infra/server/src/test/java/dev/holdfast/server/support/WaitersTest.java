package dev.holdfast.server.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class WaitersTest {
    @Test
    void aWaitEndsWithTheFirstValueThatPasses() {
        AtomicReference<String> state = new AtomicReference<>("running");
        Waiters<String> waiters = new Waiters<>();
        CompletableFuture<String> answer = waiters.until("key", Duration.ofHours(1), state::get, "ended"::equals);
        assertThat(answer).isNotDone();

        state.set("ended");
        waiters.signal("key");
        assertThat(answer).succeedsWithin(Duration.ofMinutes(1)).isEqualTo("ended");
    }
}
