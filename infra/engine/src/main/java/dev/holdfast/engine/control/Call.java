package dev.holdfast.engine.control;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.order.EngineTerms;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.Limits;
import dev.holdfast.engine.nbd.Peer;
import dev.holdfast.engine.replication.EpochStart;
import dev.holdfast.engine.replication.Job;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the agent asks of the engine. Each call is one line of JSON on a connection of its own, and is answered with one line, a {@link
 * Reply}. Each can be repeated. An engine outlives its agent, so a later release's agent has to understand it.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "call")
@JsonSubTypes({
    @JsonSubTypes.Type(value = Call.Connect.class, name = "connect"),
    @JsonSubTypes.Type(value = Call.Start.class, name = "start"),
    @JsonSubTypes.Type(value = Call.Advance.class, name = "advance"),
    @JsonSubTypes.Type(value = Call.Revoke.class, name = "revoke"),
    @JsonSubTypes.Type(value = Call.Resent.class, name = "resent"),
    @JsonSubTypes.Type(value = Call.Rest.class, name = "rest"),
    @JsonSubTypes.Type(value = Call.Limit.class, name = "limit"),
    @JsonSubTypes.Type(value = Call.Inspect.class, name = "inspect"),
    @JsonSubTypes.Type(value = Call.Close.class, name = "close"),
    @JsonSubTypes.Type(value = Call.Hash.class, name = "hash"),
    @JsonSubTypes.Type(value = Call.Watch.class, name = "watch")
})
public sealed interface Call {
    /** A call about one attachment. */
    sealed interface OnAttachment extends Call {
        AttachmentId attachmentId();
    }

    /** Connects to an epoch's exports, and sends them nothing yet. Answered with {@link Reply.Connected}. */
    record Connect(AttachmentId attachmentId, Epoch epoch, Size sizeBytes, List<Peer> replicas)
            implements OnAttachment {}

    /** Goes on with those connections. Answered with {@link Reply.Damage}. */
    record Start(AttachmentId attachmentId, EpochStart start, Limits limits) implements OnAttachment {}

    /** Begins the job unless it has begun, and waits a moment for its end. Answered with {@link Reply.Progress}. */
    record Advance(
            AttachmentId attachmentId,
            Epoch epoch,
            Job.Id job,
            List<Peer> replicas,
            EngineTerms terms,
            long copyBytesPerSecond)
            implements OnAttachment {}

    /** Drops no more replicas in the running epoch, and starts none that it has only connected for. Answered with {@link Reply.Revoked}. */
    record Revoke(AttachmentId attachmentId) implements OnAttachment {}

    /** The frontends have no request left from before this engine. Answered with {@link Reply.Done}. */
    record Resent(AttachmentId attachmentId) implements OnAttachment {}

    /** The client has gone. Answered with {@link Reply.Done} once the marks are cleared or stored exactly, or after a moment. */
    record Rest(AttachmentId attachmentId) implements OnAttachment {}

    /** Answered with {@link Reply.Done}. */
    record Limit(AttachmentId attachmentId, Limits limits) implements OnAttachment {}

    /** Answered with {@link Reply.Status}. */
    record Inspect(AttachmentId attachmentId) implements OnAttachment {}

    /** Drops the attachment with all its connections, and flushes nothing. Answered with {@link Reply.Damage}. */
    record Close(AttachmentId attachmentId) implements OnAttachment {}

    /** Waits a moment for a change that is later than the {@code seen} one. Answered with {@link Reply.Statuses}. */
    record Watch(long seen) implements Call {}

    /** Hashes a replica of this node, until it has read about {@code mostBytes}. The paths are oldest first. With {@code since}, it reads only the chunks that a layer above that one has. Answered with {@link Reply.Hashed}. */
    record Hash(
            List<String> layers,
            List<HashedSnapshot> snapshots,
            Size sizeBytes,
            Size fromBytes,
            Size mostBytes,
            @Nullable Integer since)
            implements Call {}

    /** The index of a snapshot's layer, and the path of its stored hashes. */
    record HashedSnapshot(int layer, String hashes) {}
}
