package dev.holdfast.api.audit;

/** An export is not whole, or not as it was written. The message names the line, counted from 1. */
public final class BadExportException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    BadExportException(long line, String detail) {
        super("Line " + line + ": " + detail);
    }
}
