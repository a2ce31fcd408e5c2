package dev.holdfast.api.audit;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An export is not whole, or not as it was written. The message names the line. */
public final class BadExportException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final long line;
    private final transient Chain.@Nullable Break broken;

    BadExportException(long line, String detail) {
        this(line, detail, null);
    }

    BadExportException(long line, Chain.Break broken) {
        this(line, broken.detail(), broken);
    }

    private BadExportException(long line, String detail, Chain.@Nullable Break broken) {
        super("Line " + line + ": " + detail);
        this.line = line;
        this.broken = broken;
    }

    /** Counted from 1. */
    public long line() {
        return line;
    }

    /** Absent when the line could not be read at all. */
    public Optional<Chain.Break> broken() {
        return Optional.ofNullable(broken);
    }
}
