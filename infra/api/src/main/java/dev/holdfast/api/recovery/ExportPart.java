package dev.holdfast.api.recovery;

import org.jspecify.annotations.Nullable;

/** The bytes of an export from {@code offset} on, in Base64. It replaces all that was sent from there on. */
public record ExportPart(@Nullable Long offset, @Nullable String data) {
    /** So that the body stays within the API's limit. */
    public static final int MAX_BYTES = 45 << 10;

    /** How much of the export the server has. */
    public record ExportReceived(long bytes) {}
}
