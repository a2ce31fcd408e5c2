package dev.holdfast.agent.attachment;

import dev.holdfast.agent.fence.FenceVerdict;
import dev.holdfast.agent.fence.Observed;
import dev.holdfast.agent.order.Admission;
import dev.holdfast.agent.order.CopyTracker;
import dev.holdfast.agent.order.OrderFailedException;
import dev.holdfast.agent.order.Step;
import dev.holdfast.agent.store.StateFile;
import dev.holdfast.agent.support.Log;
import dev.holdfast.api.agent.AgentProtocol.Delivery;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.order.Drops;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Carries out the orders about attachments. A start or a stop ends whatever job the engine has under way. */
public final class AttachmentOrders implements Step.Handler {
    private final Admission admission;
    private final Attachments attachments;
    private final CopyTracker copies;

    public AttachmentOrders(Admission admission, Attachments attachments, CopyTracker copies) throws IOException {
        this.admission = admission;
        this.attachments = attachments;
        this.copies = copies;
        for (Attachment adopted : attachments.all()) {
            try {
                admission
                        .stored(adopted.record().volumeId())
                        .tombstoneOf(adopted.id())
                        .ifPresent(stone -> adopted.markStopping());
            } catch (StateFile.DamagedException e) {
                Log.info(Log.describe(e) + " It is rebuilt once the server has sent the volume's recovery record.");
            }
        }
    }

    @Override
    public Step begin(Delivery delivery) throws IOException, OrderFailedException {
        Order order = delivery.order();
        if (order instanceof Order.StartEngine start) {
            return new Step.Answer(start(delivery, start));
        } else if (order instanceof Order.StopAttachment stop) {
            return new Step.Answer(stop(delivery, stop));
        } else if (order instanceof Order.RevokePermit revoke) {
            return new Step.Answer(revoke(delivery, revoke));
        }
        Order.OnEngine job = (Order.OnEngine) order;
        Optional<Attachment> found = attachments.find(order.volumeId(), job.attachmentId());
        admission.admit(delivery, observe(found));
        return new Step.Background(new EngineJob(found.orElseThrow(), job, copies));
    }

    private Outcome start(Delivery delivery, Order.StartEngine order) throws IOException, OrderFailedException {
        if (order.replicas().isEmpty()
                || order.replicas().stream().map(Endpoint::replicaId).distinct().count()
                        < order.replicas().size()) {
            throw new OrderFailedException("An engine needs at least one replica, and each only once.");
        }
        Optional<Attachment> existing = attachments.find(order.volumeId(), order.attachmentId());
        Observed seen = observe(existing);
        boolean first = admission.raiseEpoch(delivery, seen) instanceof FenceVerdict.Proceed;
        Attachment attachment = attachments.findOrAdd(order.volumeId(), order.attachmentId());
        EpochStarter starter = new EpochStarter(attachment, order, attachments.limitsOf(attachment));
        attachment.changing.lock();
        try {
            if (first) {
                starter.claim(
                        attachments.engines().ensure(), attachments.holdIo(), () -> admission.admit(delivery, seen));
            }
            return starter.finish();
        } finally {
            attachment.changing.unlock();
        }
    }

    /** An engine that is alive and slow is waited for. */
    private Outcome revoke(Delivery delivery, Order.RevokePermit order) throws IOException, OrderFailedException {
        Optional<Attachment> found = attachments.find(order.volumeId(), order.attachmentId());
        admission.admit(delivery, observe(found));
        Optional<Drops> drops = found.isPresent() ? found.get().revokePermit() : Optional.empty();
        if (drops.isEmpty() && found.flatMap(Attachment::status).isPresent()) {
            throw new IOException("The engine does not answer.");
        }
        return drops.<Outcome>map(Outcome.Revoked::new)
                .orElseGet(() -> Outcome.Failed.because(FailureCode.LOST, "The engine is gone."));
    }

    private Outcome stop(Delivery delivery, Order.StopAttachment order) throws IOException, OrderFailedException {
        Optional<Attachment> found = attachments.find(order.volumeId(), order.attachmentId());
        Optional<Outcome.Stopped> earlier =
                admission.admit(delivery, observe(found)).next().answerTo(order.attachmentId());
        if (found.isEmpty()) {
            return earlier.isPresent()
                    ? earlier.get()
                    : admission.storeAnswer(order, new Outcome.Stopped(true, List.of()));
        }
        Attachment attachment = found.get();
        attachment.changing.lock();
        try {
            attachment.markStopping();

            Outcome.Stopped answer = earlier.isPresent()
                    ? earlier.get()
                    : admission.storeAnswer(order, halt(attachment, order.drain(), delivery.operationId()));
            attachment.end();
            attachments.remove(attachment);
            return answer;
        } finally {
            attachment.changing.unlock();
        }
    }

    /** After a clean drain the attachment stays until the answer is stored, so that an agent that dies here can drain again. */
    private Outcome.Stopped halt(Attachment attachment, boolean drain, @Nullable OperationId detach)
            throws IOException {
        boolean clean = drain ? drain(attachment, detach) : AttachmentFlush.atRest(attachment.record());
        if (!clean) {
            attachment.frontends.kill();
            attachment.rest();
            attachment.end();
        }
        return new Outcome.Stopped(
                clean && !attachment.record().torn(),
                attachment.record().faults(),
                attachment.revokePermit().orElse(null));
    }

    /** The control plane waits for a flush that it sees advance. How much is left is unknown, but it is at most the volume. */
    private boolean drain(Attachment attachment, @Nullable OperationId detach) {
        Size whole = attachment.record().newest().map(EngineRecord::sizeBytes).orElse(null);
        if (detach == null || whole == null) {
            return AttachmentFlush.run(attachment);
        }
        try {
            return AttachmentFlush.run(
                    attachment,
                    written -> copies.measureShare(detach, (double) written.bytes() / whole.bytes(), whole));
        } finally {
            copies.forget(detach);
        }
    }

    private static Observed observe(Optional<Attachment> attachment) {
        return attachment.map(Attachment::observe).orElse(Observed.NOTHING);
    }
}
