package dev.holdfast.commands.summary;

import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.node.NodeState;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.value.TypeName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A node as {@code holdfast.state} and the audit give it: what the events say of it, without live measurements. */
@TypeName("node.state")
public record NodeSummary(
        NodeName name,
        NodeId id,
        NodeState state,
        boolean reachable,
        boolean cordoned,
        String version,
        Size capacityBytes,
        Size reservedBytes,
        int activeRebuilds,
        @Nullable Tag zone,
        List<Tag> tags) {}
