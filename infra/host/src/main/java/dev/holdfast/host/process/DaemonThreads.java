package dev.holdfast.host.process;

import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;

/** Threads that do not keep their process alive. */
public final class DaemonThreads {
    private DaemonThreads() {}

    public static ThreadFactory named(String name) {
        return task -> {
            Thread thread = new Thread(task, name);
            thread.setDaemon(true);
            return thread;
        };
    }

    /** Runs each task on a new thread. */
    public static Executor executor(String name) {
        return task -> named(name).newThread(task).start();
    }
}
