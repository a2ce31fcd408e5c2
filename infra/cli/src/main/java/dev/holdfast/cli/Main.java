package dev.holdfast.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.cli.program.StopSignal;
import dev.holdfast.cli.program.Terminal;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.Arrays;

/** The process around {@link Cli}. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        // Picocli would load the classes of dates and SQL for converters that no option uses.
        System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
        Preloader.begin(arguments, System.getenv());
        StopSignal stop = new StopSignal();
        PrintWriter err = writer(FileDescriptor.err);
        Terminal terminal = Terminal.ofProcess(writer(FileDescriptor.out), err, System.getenv());
        String launcher = System.getProperty("holdfast.launcher", "holdfast");
        int status = ExitCode.FAILED.status();
        try {
            status = Cli.run(new Context(terminal, System.getenv(), launcher, stop), arguments);
        } finally {
            terminal.status().erase();
            stop.finished(status);
        }
        stopIdleClients();
        System.exit(status);
    }

    /** The JVM's exit waits 300 ms for an HTTP client's idle thread, and Java 17 has no way to close the client. */
    private static void stopIdleClients() {
        Thread[] threads = new Thread[Thread.activeCount() * 2];
        int count = Thread.enumerate(threads);
        for (Thread thread : Arrays.copyOf(threads, count)) {
            if (thread.getName().endsWith("-SelectorManager")) {
                thread.interrupt();
            }
        }
    }

    /** Not {@code System.out}, which hides a closed pipe. */
    private static PrintWriter writer(FileDescriptor stream) {
        return new PrintWriter(new OutputStreamWriter(new FileOutputStream(stream), UTF_8));
    }
}
