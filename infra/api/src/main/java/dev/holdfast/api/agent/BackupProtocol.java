package dev.holdfast.api.agent;

import dev.holdfast.commands.backup.TargetAddress;
import dev.holdfast.commands.backup.TargetSecrets;
import dev.holdfast.commands.id.OrderId;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** What agents and the server say about backup targets, under the rules of {@link AgentProtocol}. */
public final class BackupProtocol {
    /** {@link Ask} to {@link Access}. It is refused unless the node has that order open. */
    public static final String ACCESS = "/agent/v1/target-access";

    private BackupProtocol() {}

    public record Ask(OrderId orderId) {}

    /**
     * The node keeps it only in memory.
     *
     * @param takenAt for an upload, when its snapshot was taken. The order cannot say, since no aggregate has a clock.
     */
    public record Access(
            TargetAddress address,
            TargetSecrets secrets,
            @Nullable Instant takenAt) {}
}
