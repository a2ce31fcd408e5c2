package dev.holdfast.server.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class SharedRunTest {
    @Test
    void eachCallerSeesAllThatCameBeforeItsCallAndRunsNeverOverlap() {
        AtomicLong written = new AtomicLong();
        AtomicLong inside = new AtomicLong();
        SharedRun<Long> read = new SharedRun<>(() -> {
            long seen = written.get();
            assertThat(inside.incrementAndGet()).isOne();
            Thread.onSpinWait();
            inside.decrementAndGet();
            return seen;
        });
        ExecutorService threads = Executors.newFixedThreadPool(8);

        List<CompletableFuture<Boolean>> fresh = Stream.generate(
                        () -> CompletableFuture.supplyAsync(() -> written.incrementAndGet() <= read.get(), threads))
                .limit(2000)
                .toList();

        assertThat(fresh).allMatch(CompletableFuture::join);
        threads.shutdown();
    }

    @Test
    void aFailureReachesItsCallersAndNoLaterOnes() {
        Iterator<String> texts = List.of("x", "1").iterator();
        SharedRun<Integer> parse = new SharedRun<>(() -> Integer.parseInt(texts.next()));

        assertThatThrownBy(parse::get).isInstanceOf(NumberFormatException.class);
        assertThat(parse.get()).isOne();
    }
}
