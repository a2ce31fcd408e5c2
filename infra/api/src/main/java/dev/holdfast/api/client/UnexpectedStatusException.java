package dev.holdfast.api.client;

import java.io.IOException;

/** An error that is no problem document, so it comes from a proxy or from a server that is not Holdfast. */
public final class UnexpectedStatusException extends IOException {
    private static final long serialVersionUID = 1L;

    private final int status;

    UnexpectedStatusException(String server, int status) {
        super(server + " answered HTTP " + status);
        this.status = status;
    }

    public int status() {
        return status;
    }
}
