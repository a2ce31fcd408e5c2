package dev.holdfast.agent.qemu;

import java.io.IOException;

/** The daemon understood a command and turned it down. Any other failure leaves the command's effect unknown. */
public final class QmpException extends IOException {
    private static final long serialVersionUID = 1L;

    QmpException(String command, String reason) {
        super(command + ": " + reason);
    }
}
