package dev.holdfast.server.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class WaitersTest {
    @Test
    void aWaitEndsOnceItsCallerHasGone() {
        AtomicBoolean gone = new AtomicBoolean();
        Waiters<String> waiters = new Waiters<>(() -> gone::get);
        CompletableFuture<String> answer = waiters.until("key", Duration.ofHours(1), () -> "running", "ended"::equals);
        assertThat(answer).isNotDone();

        gone.set(true);
        waiters.signal("key");
        assertThat(answer).succeedsWithin(Duration.ofMinutes(1)).isEqualTo("running");
    }
}
