package dev.holdfast.cli.program;

import java.io.PrintWriter;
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
