package dev.holdfast.commands.event;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Finding;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.TypeName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a volume's engine gets from one epoch to the next. */
public sealed interface EngineEvent extends Event {
    /** A new epoch, in which an engine is to run on the in-sync replicas. {@code after} is the attachment that first gets a moment to stop. */
    @TypeName("internal.engine.requested")
    record EngineRequested(Epoch epoch, @Nullable AttachmentId after) implements EngineEvent {}

    /** A new epoch, in which no engine runs. */
    @TypeName("internal.engine.retired")
    record EngineRetired(Epoch epoch) implements EngineEvent {}

    @TypeName("internal.engine.replica-exported")
    record ReplicaExported(Endpoint endpoint) implements EngineEvent {}

    @TypeName("internal.engine.export-failed")
    record ExportFailed(Fault fault) implements EngineEvent {}

    /** From here on, writes may be acknowledged that only these replicas have. The engine keeps track of them for the {@code rejoinable}. */
    @TypeName("internal.engine.ordered")
    record EngineOrdered(List<ReplicaId> replicaIds, List<ReplicaId> rejoinable) implements EngineEvent {}

    @TypeName("internal.engine.started")
    record EngineStarted() implements EngineEvent {}

    /** Without a {@code cause}, it has died or hung. */
    @TypeName("internal.engine.crashed")
    record EngineCrashed(NodeRef node, Epoch epoch, Finding.EngineLost.@Nullable Cause cause) implements EngineEvent {}

    /** The retired engine can acknowledge no more writes: it has stopped, or one of its replicas has shut it out. */
    @TypeName("internal.engine.fenced")
    record EngineFenced(boolean clean) implements EngineEvent {}

    /** A detached volume gets an engine with no frontend, to run a repair. */
    @TypeName("internal.engine.repair-hosted")
    record RepairHosted(AttachmentId attachmentId, NodeRef node) implements EngineEvent {}

    @TypeName("internal.engine.repair-released")
    record RepairReleased(AttachmentId attachmentId) implements EngineEvent {}
}
