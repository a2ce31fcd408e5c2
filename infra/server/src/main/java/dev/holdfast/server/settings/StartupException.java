package dev.holdfast.server.settings;

/** A mistake that keeps the server from starting. Its message is the one line that the operator sees. */
public final class StartupException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public StartupException(String message) {
        super(message);
    }

    public StartupException(String message, Throwable cause) {
        super(message, cause);
    }
}
