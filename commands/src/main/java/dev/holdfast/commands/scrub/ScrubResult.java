package dev.holdfast.commands.scrub;

import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.value.Size;
import java.time.Instant;

/**
 * What a scrub of a whole volume came to.
 *
 * @param hashedBytes what was read and hashed, on all replicas together
 * @param mendedBytes what was written, on all replicas together
 * @param disputedBytes how much of the volume was left in dispute
 */
public record ScrubResult(
        OperationId operationId, Instant finishedAt, Size hashedBytes, Size mendedBytes, Size disputedBytes) {
    public String describe() {
        String mended = mendedBytes.bytes() == 0 ? "" : mendedBytes + " mended";
        if (disputedBytes.bytes() > 0) {
            return (mended.isEmpty() ? "" : mended + ", ") + disputedBytes + " in dispute";
        }
        return mended.isEmpty() ? "no damage" : mended;
    }
}
