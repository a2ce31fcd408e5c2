package dev.holdfast.aggregates.cluster.state;

import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.id.ClusterId;
import org.jspecify.annotations.Nullable;

/** The cluster's identity, settings and state. {@code id} is absent until it is founded. */
public record Cluster(@Nullable ClusterId id, Settings settings, ClusterState state, long revision) {}
