package dev.holdfast.cli.program;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.OptionalDouble;

/** The last line of standard error, which says how far long work has come. */
public final class StatusLine {
    private static final int BAR_WIDTH = 24;
    private static final String ERASE = "\r\033[K";
    /** A line that wrapped could not be erased, so the terminal is told to cut it off. */
    private static final String UNWRAPPED = "\033[?7l%s\033[?7h";

    private final PrintWriter err;
    private final boolean redrawn;
    private String shown = "";

    public StatusLine(PrintWriter err, boolean redrawn) {
        this.err = err;
        this.redrawn = redrawn;
    }

    /** Java 17 can only tell whether input and output are both terminals, and {@code -o json | jq} still deserves a bar. */
    public static StatusLine ofProcess(PrintWriter err, Map<String, String> environment) {
        try {
            String device = Files.readSymbolicLink(Path.of("/proc/self/fd/2")).toString();
            boolean terminal = device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
            return new StatusLine(
                    err, terminal && !environment.getOrDefault("TERM", "dumb").equals("dumb"));
        } catch (IOException e) {
            return new StatusLine(err, false);
        }
    }

    synchronized void show(String text, OptionalDouble done) {
        if (text.equals(shown)) {
            return;
        }
        shown = text;
        if (redrawn) {
            err.print(ERASE + UNWRAPPED.formatted(done.isPresent() ? bar(done.getAsDouble()) + " " + text : text));
        } else {
            err.println(text);
        }
        err.flush();
    }

    public synchronized void erase() {
        if (redrawn && !shown.isEmpty()) {
            shown = "";
            err.print(ERASE);
            err.flush();
        }
    }

    private static String bar(double done) {
        int filled = (int) (Math.max(0, Math.min(1, done)) * BAR_WIDTH);
        return "[" + "#".repeat(filled) + "-".repeat(BAR_WIDTH - filled) + "]";
    }
}
