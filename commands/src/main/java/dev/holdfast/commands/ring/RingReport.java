package dev.holdfast.commands.ring;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an agent with the ring driver sees. It is a measurement, not an event. No seat in it has a {@code nodeId}.
 *
 * @param addresses where this node takes part in the ring
 * @param file absent if there is none, or only the distribution's sample
 * @param problem why the file or the running ring cannot be read or used
 * @param running absent while corosync is stopped, or runs only the distribution's sample
 * @param pacemakerNodes the names that Pacemaker lists; absent while it does not run
 */
public record RingReport(
        List<String> addresses,
        @Nullable Configured file,
        @Nullable String problem,
        @Nullable Running running,
        @Nullable List<String> pacemakerNodes) {
    /** A configuration, in the file or in corosync's memory. */
    public record Configured(RingConfig config, boolean twoNode) {}

    /** {@code online} has the ring IDs in this node's partition, its own among them. */
    public record Running(
            Configured configured, int expectedVotes, int quorum, boolean quorate, List<Integer> online) {}
}
