package dev.holdfast.host.mount;

import java.io.IOException;

/** A mount or an unmount that did not happen. The message says why, and what to do. */
public final class MountException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** What a caller can do about it. */
    public enum Kind {
        /** The request is wrong whatever the state. */
        INVALID,
        /** Another call is working on the volume. */
        BUSY,
        /** The path already holds something else. */
        OCCUPIED,
        /** Something has to change first. */
        NOT_READY,
        /** A program or the kernel failed. */
        FAILED;

        MountException exception(String message) {
            return new MountException(this, message);
        }
    }

    private final Kind kind;

    private MountException(Kind kind, String message) {
        super(message);
        this.kind = kind;
    }

    MountException(String doing, IOException cause) {
        super("Cannot " + doing + ": " + cause, cause);
        this.kind = Kind.FAILED;
    }

    public Kind kind() {
        return kind;
    }
}
