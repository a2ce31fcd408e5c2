package dev.holdfast.kubernetes.boot;

/** Ends the program with one line that says what to change. */
final class MistakeException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    MistakeException(String message) {
        super(message);
    }

    MistakeException(String message, Exception cause) {
        super(message, cause);
    }
}
