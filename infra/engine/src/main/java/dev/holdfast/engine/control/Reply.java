package dev.holdfast.engine.control;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.order.Drops;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.summary.IoCounters;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.Limits;
import dev.holdfast.engine.replication.Health;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The engine's answer to a {@link Call}. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "reply")
@JsonSubTypes({
    @JsonSubTypes.Type(value = Reply.Done.class, name = "done"),
    @JsonSubTypes.Type(value = Reply.Refused.class, name = "refused"),
    @JsonSubTypes.Type(value = Reply.Connected.class, name = "connected"),
    @JsonSubTypes.Type(value = Reply.Damage.class, name = "damage"),
    @JsonSubTypes.Type(value = Reply.Revoked.class, name = "revoked"),
    @JsonSubTypes.Type(value = Reply.Progress.class, name = "progress"),
    @JsonSubTypes.Type(value = Reply.Hashed.class, name = "hashed"),
    @JsonSubTypes.Type(value = Reply.Status.class, name = "status"),
    @JsonSubTypes.Type(value = Reply.Statuses.class, name = "statuses")
})
public sealed interface Reply {
    record Done() implements Reply {}

    /** The engine does not have the attachment in that epoch. */
    record Refused(String detail) implements Reply {}

    /** {@code faults} are of the replicas that could not be reached. With {@code silent}, none answered promptly, so this node may be cut off. */
    record Connected(List<Fault> faults, boolean silent) implements Reply {}

    /** The replicas that have lost data. */
    record Damage(List<Fault> faults) implements Reply {}

    record Revoked(Drops drops) implements Reply {}

    /** {@code outcome} is absent while the job runs, or waits for another. */
    record Progress(Size doneBytes, @Nullable Outcome outcome) implements Reply {}

    /** {@code entries} are those of a report, in Base64. */
    record Hashed(Size reachedBytes, Size hashedBytes, String entries) implements Reply {}

    /** {@code change} counts the changes of health. */
    record Statuses(long change, List<Status> attachments) implements Reply {}

    /** {@code epoch} is absent until one has started. An {@code idle} attachment has no request in the engine. One that {@code awaitsResend} needs a {@link Call.Resent}. */
    record Status(
            AttachmentId attachmentId,
            @Nullable Epoch epoch,
            Health health,
            boolean idle,
            boolean awaitsResend,
            Limits limits,
            IoCounters counters)
            implements Reply {}
}
