package dev.holdfast.api.http;

import dev.holdfast.commands.value.Size;
import org.jspecify.annotations.Nullable;

/**
 * Where the client of an import writes, or that of an export reads.
 *
 * @param uri the same place as {@code host}, {@code port} and {@code export}
 * @param leaseSeconds how long the client may go without renewing
 * @param digest what an export has to hash to, unless no node could check it
 */
public record TransferInfo(
        String uri,
        String host,
        int port,
        String export,
        boolean tls,
        Size sizeBytes,
        boolean writable,
        long leaseSeconds,
        @Nullable String digest) {}
