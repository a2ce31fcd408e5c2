package dev.holdfast.agent.attachment;

import dev.holdfast.agent.engine.EngineProcess;
import dev.holdfast.agent.fence.EngineOrders;
import dev.holdfast.agent.order.CopyTracker;
import dev.holdfast.agent.order.OrderFailedException;
import dev.holdfast.agent.order.Step;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.engine.control.Call;
import dev.holdfast.engine.control.Reply;
import dev.holdfast.engine.replication.Job;
import java.io.IOException;
import java.util.function.BooleanSupplier;

/** Follows one job of the engine to its end. The engine remembers its jobs, so a restarted agent carries on where the last one died. */
record EngineJob(Attachment attachment, Order.OnEngine order, CopyTracker copies) implements Step.Work {
    @Override
    public Outcome run(BooleanSupplier wanted) throws IOException, OrderFailedException {
        Job.Id job = EngineOrders.jobOf(order);
        EngineRecord epoch = attachment
                .record()
                .newest()
                .filter(newest -> newest.epoch().equals(order.epoch()))
                .orElseThrow(() -> new IOException("The epoch is over."));
        EngineProcess engine =
                attachment.engine().orElseThrow(() -> new IOException("The engine is about to be replaced."));
        if (job.kind() == Job.Kind.CUT) {
            prepareCut();
        }
        try {
            while (wanted.getAsBoolean()) {
                Call advance = new Call.Advance(
                        attachment.id(),
                        order.epoch(),
                        job,
                        Peers.of(order.replicas(), order.epoch()),
                        copies.limitBytesPerSecond());
                Reply.Progress progress = engine.call(advance, Reply.Progress.class, EngineProcess.TIMEOUT);
                Outcome outcome = progress.outcome();
                if (outcome != null) {
                    return conclude(job.kind(), outcome);
                } else if (job.kind() == Job.Kind.COPY || job.kind() == Job.Kind.RESYNC) {
                    copies.measure(job.operationId(), progress.doneBytes(), epoch.sizeBytes());
                }
            }
            throw new IOException("The order is no longer open.");
        } finally {
            copies.forget(job.operationId());
        }
    }

    private void prepareCut() throws IOException, OrderFailedException {
        attachment.frontends.drain();

        if (attachment.record().torn()) {
            throw new OrderFailedException(
                    "A write has failed, so the replicas may differ. Detach the volume, so that they are resynchronised.");
        }
    }

    private Outcome conclude(Job.Kind kind, Outcome outcome) throws IOException {
        if (outcome instanceof Outcome.Done && (kind == Job.Kind.SPLICE || kind == Job.Kind.REJOIN)) {
            attachment.update(record -> record.newest()
                    .filter(newest -> newest.epoch().equals(order.epoch()))
                    .map(newest -> record.with(newest.joinedBy(order.replicas().get(0))))
                    .orElse(record));
        }
        return outcome;
    }
}
