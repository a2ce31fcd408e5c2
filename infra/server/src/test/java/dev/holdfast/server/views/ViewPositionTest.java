package dev.holdfast.server.views;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.commands.refusal.RefusedException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

final class ViewPositionTest {
    private static final Duration LONG = Duration.ofMinutes(1);

    @Test
    void aReaderLearnsFromTheDatabaseWhatAnotherServerHasProjected() {
        assertThatCode(() -> new ViewPosition(() -> 7).await(7, LONG)).doesNotThrowAnyException();
    }

    @Test
    void aReaderDoesNotAskTheDatabaseWhileAnotherIsAsking() {
        AtomicInteger polls = new AtomicInteger();
        CompletableFuture<Boolean> asked = new CompletableFuture<>();
        CompletableFuture<Long> answer = new CompletableFuture<>();
        ViewPosition position = new ViewPosition(() -> {
            polls.incrementAndGet();
            return asked.complete(true) ? answer.join() : 0;
        });
        CompletableFuture<Void> first = CompletableFuture.runAsync(() -> position.await(7, LONG));
        asked.join();

        assertThatThrownBy(() -> position.await(7, Duration.ZERO)).isInstanceOf(RefusedException.class);
        answer.complete(7L);
        first.join();

        assertThat(polls).hasValue(1);
    }
}
