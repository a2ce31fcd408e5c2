package dev.holdfast.agent.fence;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.value.Epoch;
import java.util.Optional;

/** The fence's rules for orders about an attachment and its engine. {@code next} has the order's epoch already. */
record EngineRules(VolumeRecord next, Observed seen) {
    FenceVerdict start(Order.StartEngine order) {
        return stopped(next, order.attachmentId()).orElseGet(() -> startOnce(order));
    }

    FenceVerdict stop(Order.StopAttachment order) {
        return next.answerTo(order.attachmentId()).isPresent()
                ? new FenceVerdict.AlreadyDone(next)
                : new FenceVerdict.Proceed(next.stopping(order.attachmentId()), null);
    }

    /** A copy, splice, resync or rejoin is for exactly the engine that runs. */
    FenceVerdict repair(AttachmentId attachment, Epoch epoch, Endpoint target) {
        return next.deletedReplicas().contains(target.replicaId())
                ? Fence.refuse(FailureCode.STALE, target.replicaId() + " has been deleted.")
                : running(attachment, epoch);
    }

    FenceVerdict running(AttachmentId attachment, Epoch epoch) {
        return stopped(next, attachment).orElseGet(() -> {
            if (!new VolumeRecord.EngineStart(attachment, epoch).equals(next.engine())) {
                return Fence.refuse(
                        FailureCode.WRONG_IDENTITY,
                        "This node has started no engine for %s in epoch %s.".formatted(attachment, epoch));
            }
            return epoch.equals(seen.engineEpoch()) ? new FenceVerdict.Proceed(next, null) : lost(epoch);
        });
    }

    static Optional<FenceVerdict> stopped(VolumeRecord volume, AttachmentId attachment) {
        return volume.tombstoneOf(attachment)
                .map(stone -> Fence.refuse(FailureCode.STALE, attachment + " has been stopped."));
    }

    private FenceVerdict startOnce(Order.StartEngine order) {
        if (seen.frontendLost()) {
            return Fence.refuse(FailureCode.FRONTEND_LOST, "The frontend of " + order.attachmentId() + " is gone.");
        }
        VolumeRecord.EngineStart earlier = next.engine();
        if (earlier == null || !earlier.epoch().equals(order.epoch())) {
            return new FenceVerdict.Proceed(
                    next.starting(new VolumeRecord.EngineStart(order.attachmentId(), order.epoch())), null);
        }
        if (!earlier.attachmentId().equals(order.attachmentId())) {
            return Fence.refuse(
                    FailureCode.WRONG_IDENTITY,
                    "Epoch %s belongs to %s.".formatted(order.epoch(), earlier.attachmentId()));
        }
        return order.epoch().equals(seen.engineEpoch()) ? new FenceVerdict.AlreadyDone(next) : lost(order.epoch());
    }

    private static FenceVerdict lost(Epoch epoch) {
        return Fence.refuse(FailureCode.LOST, "The engine of epoch " + epoch + " is gone.");
    }
}
