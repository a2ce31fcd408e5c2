package dev.holdfast.backup;

import dev.holdfast.host.process.DaemonThreads;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** An operation's threads. Nothing queues up for them, which bounds its memory. The first failure ends the operation. */
final class Workers implements AutoCloseable {
    private final Session session;
    private final Semaphore idle;
    private final ExecutorService threads;
    private final Queue<Codec> codecs = new ConcurrentLinkedQueue<>();
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

    interface Task {
        void run(Codec codec) throws IOException;
    }

    Workers(Session session) {
        this.session = session;
        idle = new Semaphore(session.threads());
        threads = Executors.newFixedThreadPool(Math.max(1, session.threads()), DaemonThreads.named("backup"));
    }

    static InterruptedIOException interrupted() {
        Thread.currentThread().interrupt();
        return new InterruptedIOException("The operation was stopped.");
    }

    /** Waits until a thread is free. */
    void submit(Task task) throws IOException {
        if (session.threads() == 0) {
            run(task);
            check();
            return;
        }
        acquire(1);
        threads.execute(() -> {
            run(task);
            idle.release();
        });
    }

    void finish() throws IOException {
        acquire(session.threads());
        idle.release(session.threads());
    }

    private void run(Task task) {
        try {
            Codec codec = Objects.requireNonNullElseGet(codecs.poll(), session::codec);
            try {
                task.run(codec);
            } finally {
                codecs.add(codec);
            }
        } catch (IOException | RuntimeException | Error e) {
            failure.compareAndSet(null, e);
            // Wakes the caller, who would otherwise wait for tasks that are riding out an outage.
            idle.release(session.threads());
        }
    }

    private void acquire(int count) throws IOException {
        check();
        try {
            idle.acquire(count);
        } catch (InterruptedException e) {
            throw interrupted();
        }
        check();
    }

    private void check() throws IOException {
        Throwable first = failure.get();
        if (first instanceof IOException e) {
            throw e;
        } else if (first instanceof RuntimeException e) {
            throw e;
        } else if (first instanceof Error e) {
            throw e;
        }
    }

    /** Returns when no task runs any more, so that nothing is written after an operation has ended. */
    @Override
    public void close() {
        threads.shutdownNow();
        boolean interrupted = false;
        while (!threads.isTerminated()) {
            try {
                threads.awaitTermination(1, TimeUnit.DAYS);
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        codecs.forEach(Codec::close);
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
