package dev.holdfast.aggregates.membership;

import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.value.NodeName;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The cluster's identity, members and settings. {@code id} is absent until it is founded. */
public record Cluster(@Nullable ClusterId id, Settings settings, Map<NodeName, NodeId> members, long revision) {}
