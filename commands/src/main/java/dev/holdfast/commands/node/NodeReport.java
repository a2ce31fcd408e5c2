package dev.holdfast.commands.node;

import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.ring.RingReport;
import dev.holdfast.commands.value.Version;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What an agent sees of its ring and its releases. It is a measurement, not an event. A part is absent if the agent does not manage it. */
public record NodeReport(
        @Nullable RingReport ring, @Nullable Releases releases) {
    /** {@code oldFrontends} has the volumes whose frontend another release started. It changes at their next attach. */
    public record Releases(List<Installed> installed, List<VolumeId> oldFrontends) {}

    /** {@code version} is absent if the manifest cannot be read, and {@code problem} if the release is whole. */
    public record Installed(
            String path,
            @Nullable Version version,
            @Nullable String problem) {}
}
