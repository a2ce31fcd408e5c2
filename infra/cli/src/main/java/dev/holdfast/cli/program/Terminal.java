package dev.holdfast.cli.program;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;

/**
 * Results go to standard output and remarks to standard error, a line at a time and free of control codes.
 *
 * @param isScreen whether standard output is a terminal that can be redrawn
 */
public record Terminal(PrintWriter out, PrintWriter err, StatusLine status, boolean isScreen) {
    /** Where no person watches. */
    public Terminal(PrintWriter out, PrintWriter err) {
        this(out, err, new StatusLine(err, false), false);
    }

    public static Terminal ofProcess(PrintWriter out, PrintWriter err, Map<String, String> environment) {
        boolean capable = !environment.getOrDefault("TERM", "dumb").equals("dumb");
        return new Terminal(out, err, new StatusLine(err, capable && isTerminal(2)), capable && isTerminal(1));
    }

    /** Java 17 can only tell whether input and output are both terminals, and {@code -o json | jq} still deserves a bar. */
    private static boolean isTerminal(int descriptor) {
        try {
            String device = Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor))
                    .toString();
            return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
        } catch (IOException e) {
            return false;
        }
    }

    /** Replaces all that the screen shows. It neither wraps nor scrolls, so what does not fit is cut off at the right and the bottom. */
    public void redraw(List<String> lines) {
        StringBuilder frame = new StringBuilder("\033[?7l\033[H");
        // The end of a line that is too long lands in the last column, from where it is erased too.
lines.forEach(line -> frame.append(printable(line)).append("\033[K\r\033[B"));
        out.print(frame.append("\033[J\033[?7h"));
        if (out.checkError()) {
            throw new ReaderGone();
        }
    }

    /** Says how far long work has come: as a bar that is redrawn for a person, and otherwise as a line for each change. */
    public void progress(String text, OptionalDouble done) {
        status.show(printable(text), done);
    }

    /** Nobody reads the output any more, as after {@code | head}. */
    public static final class ReaderGone extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    public void print(String line) {
        tell(line);
        if (out.checkError()) {
            throw new ReaderGone();
        }
    }

    /** Like {@link #print}, for commands whose work goes on whether or not anyone reads. */
    public void tell(String line) {
        status.erase();
        out.println(printable(line));
        out.flush();
    }

    public void note(String line) {
        status.erase();
        err.println(printable(line));
        err.flush();
    }

    /** Escapes, in JSON's way, whatever could move the cursor, break the line or reorder it. JSON stays valid JSON. */
    public static String printable(String text) {
        StringBuilder safe = new StringBuilder(text.length());
        text.codePoints().forEach(point -> {
            if (isPrintable(point)) {
                safe.appendCodePoint(point);
            } else {
                for (char unit : Character.toChars(point)) {
                    safe.append(String.format("\\u%04x", (int) unit));
                }
            }
        });
        return safe.toString();
    }

    private static boolean isPrintable(int point) {
        return switch (Character.getType(point)) {
            case Character.CONTROL,
                    Character.FORMAT,
                    Character.SURROGATE,
                    Character.LINE_SEPARATOR,
                    Character.PARAGRAPH_SEPARATOR -> false;
            default -> true;
        };
    }
}
