package dev.holdfast.agent.zfs;

import java.io.IOException;

/** What {@code zfs} said as it failed. */
final class ZfsException extends IOException {
    private static final long serialVersionUID = 1L;

    ZfsException(String words) {
        super(words);
    }

    boolean isAbsence() {
        return says("does not exist");
    }

    /** ZFS can find a dataset busy for a moment after its last user has gone. */
    boolean passes() {
        return says("is busy");
    }

    private boolean says(String words) {
        return String.valueOf(getMessage()).contains(words);
    }
}
