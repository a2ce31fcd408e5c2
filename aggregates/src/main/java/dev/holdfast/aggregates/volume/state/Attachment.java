package dev.holdfast.aggregates.volume.state;

import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.event.EngineEvent.RepairHosted;
import dev.holdfast.commands.event.EngineEvent.RepairReleased;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.event.VolumeEvent.AttachRequested;
import dev.holdfast.commands.event.VolumeEvent.DetachRequested;
import dev.holdfast.commands.event.VolumeEvent.IoHeld;
import dev.holdfast.commands.event.VolumeEvent.IoResumed;
import dev.holdfast.commands.event.VolumeEvent.VolumeAttached;
import dev.holdfast.commands.event.VolumeEvent.VolumeDetached;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The node that runs a volume's engine.
 *
 * @param replaced the attachment that its request said it replaces, so that a repeat of the move is recognised
 * @param announced whether its URI has been given out; until then no client can have written
 * @param held whether its I/O waits because too few replicas answer
 */
public record Attachment(
        AttachmentId id,
        NodeRef node,
        Phase phase,
        OperationId begunBy,
        @Nullable AttachmentId replaced,
        boolean announced,
        boolean held) {
    /** Where an attachment stands. */
    public enum Phase {
        ATTACHING,
        ATTACHED,
        /** A user asked for the detach, so I/O is drained first. */
        DETACHING,
        /** Holdfast is ending the attachment, which cannot drain. */
        ABORTING,
        /** There is no client: the engine serves the repair of a detached volume. */
        REPAIRING
    }

    public boolean isEnding() {
        return phase == Phase.DETACHING || phase == Phase.ABORTING;
    }

    static Optional<Attachment> on(Optional<Attachment> current, Recorded recorded) {
        Event event = recorded.event();
        OperationId operation = recorded.origin().operationId();
        if (event instanceof AttachRequested requested) {
            return Optional.of(new Attachment(
                    requested.attachmentId(),
                    requested.node(),
                    Phase.ATTACHING,
                    requireNonNull(operation),
                    requested.replaces(),
                    false,
                    false));
        } else if (event instanceof RepairHosted hosted) {
            return Optional.of(new Attachment(
                    hosted.attachmentId(),
                    hosted.node(),
                    Phase.REPAIRING,
                    requireNonNull(operation),
                    null,
                    false,
                    false));
        } else if (event instanceof VolumeAttached) {
            return current.map(attachment -> attachment.in(Phase.ATTACHED));
        } else if (event instanceof DetachRequested requested) {
            return current.map(
                    attachment -> attachment.in(requested.reason() == null ? Phase.DETACHING : Phase.ABORTING));
        } else if (event instanceof IoHeld || event instanceof IoResumed) {
            return current.map(attachment -> attachment.holding(event instanceof IoHeld));
        } else if (event instanceof VolumeDetached || event instanceof RepairReleased) {
            return Optional.empty();
        }
        return current;
    }

    private Attachment in(Phase next) {
        return new Attachment(id, node, next, begunBy, replaced, announced || next == Phase.ATTACHED, held);
    }

    private Attachment holding(boolean now) {
        return new Attachment(id, node, phase, begunBy, replaced, announced, now);
    }
}
