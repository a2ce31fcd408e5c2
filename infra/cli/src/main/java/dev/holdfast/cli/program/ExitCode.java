package dev.holdfast.cli.program;

/** How a command ended. Scripts depend on these numbers. */
public enum ExitCode {
    DONE(0),
    FAILED(1),
    BAD_INPUT(2),
    NOT_FOUND(3),
    REFUSED(4),
    NO_SERVER(5),
    NOT_AUTHORISED(6),
    TIMED_OUT(7),
    INTERRUPTED(130);

    private final int status;

    ExitCode(int status) {
        this.status = status;
    }

    public int status() {
        return status;
    }

    static ExitCode ofHttpStatus(int status) {
        return switch (status) {
            case 400, 413, 422 -> BAD_INPUT;
            case 401, 403 -> NOT_AUTHORISED;
            case 404 -> NOT_FOUND;
            case 429, 503 -> NO_SERVER;
            default -> status < 500 ? REFUSED : FAILED;
        };
    }
}
