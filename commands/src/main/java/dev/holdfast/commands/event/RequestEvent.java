package dev.holdfast.commands.event;

import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.TokenName;
import dev.holdfast.commands.value.TypeName;
import dev.holdfast.commands.value.VolumeName;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Events that change no aggregate, most of them of a request. Each is an aggregate of its own, so it contends with nothing and raises no revision. */
public sealed interface RequestEvent extends Event {
    /**
     * A destructive request was turned down.
     *
     * @param path without its query
     * @param code the refusal's, as text, since a later release may have more of them
     * @param note the caller's {@code Holdfast-Reason}
     * @param unrecorded how many of the caller's refusals the limit on their rate has left out since the last one on record
     */
    @TypeName("request.refused")
    record RequestRefused(
            String method,
            String path,
            @Nullable VolumeName volume,
            @Nullable NodeName node,
            String code,
            String detail,
            @Nullable String note,
            long unrecorded)
            implements RequestEvent {}

    /** A token was made. Neither it nor its hash is here. */
    @TypeName("token.issued")
    record TokenIssued(
            TokenName name,
            String role,
            @Nullable Instant expiresAt,
            @Nullable String note) implements RequestEvent {}

    @TypeName("token.revoked")
    record TokenRevoked(
            TokenName name, String role, @Nullable String note) implements RequestEvent {}

    /** No server could record anything in this time, as none ran, reached the database or had a log that it could append to. */
    @TypeName("control-plane.outage")
    record ControlPlaneOutage(Instant from, Instant until) implements RequestEvent {}

    /** An admin has asked for new keys for NBD. No key is here. */
    @TypeName("keys.rotation-started")
    record KeyRotationStarted(@Nullable String note) implements RequestEvent {}
}
