package dev.holdfast.cli.program;

import java.io.PrintWriter;
import java.util.OptionalDouble;

/** Results go to standard output and remarks to standard error, a line at a time and free of control codes. */
public record Terminal(PrintWriter out, PrintWriter err, StatusLine status) {
    /** Where no person watches. */
    public Terminal(PrintWriter out, PrintWriter err) {
        this(out, err, new StatusLine(err, false));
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
