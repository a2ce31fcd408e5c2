package chaos;

import system.harness.Unchecked;

/** Threads that do not keep the program from ending. */
final class Background {
    private Background() {}

    static Thread start(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    /** Interrupts the thread, which also closes any NBD connection that it waits on. */
    static void end(Thread thread) {
        thread.interrupt();
        Unchecked.run(thread::join);
    }
}
