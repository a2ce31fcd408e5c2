package dev.holdfast.server.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class CallBatcherTest {
    @Test
    void eachCallerSeesAllThatCameBeforeItsCallAndRunsNeverOverlap() {
        AtomicLong written = new AtomicLong();
        AtomicLong inside = new AtomicLong();
        CallBatcher<Long, Long> read = new CallBatcher<>(
                inputs -> {
                    long seen = written.get();
                    assertThat(inside.incrementAndGet()).isOne();
                    Thread.onSpinWait();
                    inside.decrementAndGet();
                    return seen;
                },
                Duration.ofHours(1));
        ExecutorService threads = Executors.newFixedThreadPool(8);

        List<CompletableFuture<Boolean>> fresh = Stream.generate(
                        () -> CompletableFuture.supplyAsync(() -> written.incrementAndGet() <= read.get(0L), threads))
                .limit(2000)
                .toList();

        assertThat(fresh).allMatch(CompletableFuture::join);
        threads.shutdown();
    }

    @Test
    void eachInputIsInTheRunThatAnswersItsCallerAndInNoOther() {
        List<Integer> all = new ArrayList<>();
        CallBatcher<Integer, List<Integer>> echo = new CallBatcher<>(
                inputs -> {
                    all.addAll(inputs);
                    return inputs;
                },
                Duration.ofHours(1));

        assertThat(IntStream.range(0, 2000)
                        .parallel()
                        .allMatch(input -> echo.get(input).contains(input)))
                .isTrue();
        assertThat(all).hasSize(2000).doesNotHaveDuplicates();
    }

    @Test
    void aRunThatHangsHoldsUpOnlyItsOwnCallers() {
        CompletableFuture<Boolean> begun = new CompletableFuture<>();
        CompletableFuture<String> late = new CompletableFuture<>();
        CallBatcher<String, String> run =
                new CallBatcher<>(inputs -> begun.complete(true) ? late.join() : inputs.get(0), Duration.ofMillis(1));
        CompletableFuture<String> stuck = CompletableFuture.supplyAsync(() -> run.get("first"));
        begun.join();

        assertThat(run.get("second")).isEqualTo("second");
        late.complete("at last");
        assertThat(stuck.join()).isEqualTo("at last");
    }

    @Test
    void aFailureReachesItsCallersAndNoLaterOnes() {
        CallBatcher<String, Integer> parse = new CallBatcher<>(texts -> Integer.parseInt(texts.get(0)));

        assertThatThrownBy(() -> parse.get("x")).isInstanceOf(NumberFormatException.class);
        assertThat(parse.get("1")).isOne();
    }
}
