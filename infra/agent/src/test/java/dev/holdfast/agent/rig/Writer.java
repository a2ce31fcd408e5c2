package dev.holdfast.agent.rig;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.agent.support.Threads;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** Overwrites the start of a volume without a pause, and checks that each block still holds what it last wrote. */
public final class Writer implements Closeable {
    private static final int BLOCKS = 128;
    private static final int BLOCK_BYTES = 1 << 16;

    private final Client client;
    private final int[] patterns = new int[BLOCKS];
    private final AtomicLong writes = new AtomicLong();
    private final CompletableFuture<?> running;
    private volatile boolean stopped;

    public Writer(String uri) throws IOException {
        client = new Client(uri);
        running = CompletableFuture.runAsync(this::write, Threads.spare());
        awaitProgress();
    }

    public void awaitProgress() {
        long goal = writes.get() + 20;
        Programs.eventually().until(() -> writes.get() >= goal || running.isDone());
    }

    /** Stops, and fails if any request failed or any block is wrong. */
    public void verify() {
        awaitProgress();
        stopped = true;
        Programs.answerOf(running);
        IntStream.range(0, BLOCKS).forEach(this::check);
    }

    private void write() {
        Random random = new Random(1);
        while (!stopped) {
            int block = random.nextInt(BLOCKS);
            check(block);
            patterns[block] = 1 + random.nextInt(255);
            run("write", block);
            writes.incrementAndGet();
        }
    }

    private void check(int block) {
        if (patterns[block] != 0) {
            run("read", block);
        }
    }

    private void run(String verb, int block) {
        try {
            assertThat(client.run(
                            "%s -q -P %d %d %d".formatted(verb, patterns[block], block * BLOCK_BYTES, BLOCK_BYTES)))
                    .isEmpty();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        client.close();
    }
}
