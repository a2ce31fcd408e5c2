package dev.holdfast.agent.support;

/** Trouble that waiting will not mend. The message is one line that says what is wrong and what to do. */
public class UnusableException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public UnusableException(String message) {
        super(message);
    }

    public UnusableException(String message, Throwable cause) {
        super(message, cause);
    }
}
