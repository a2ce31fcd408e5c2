package dev.holdfast.agent.attachment;

import dev.holdfast.agent.engine.EngineProcess;
import dev.holdfast.agent.fence.EngineOrders;
import dev.holdfast.agent.order.CopyTracker;
import dev.holdfast.agent.order.OrderFailedException;
import dev.holdfast.agent.order.Step;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.Size;
import dev.holdfast.engine.control.Call;
import dev.holdfast.engine.control.Reply;
import java.io.IOException;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Follows an order's jobs to their end. The engine remembers its jobs, so a restarted agent carries on where the last one died. */
record EngineJob(Attachment attachment, Order.OnEngine order, CopyTracker copies) implements Step.Work {

    @Override
    public Outcome run(BooleanSupplier wanted) throws IOException, OrderFailedException {
        EngineRecord epoch = attachment
                .record()
                .newest()
                .filter(newest -> newest.epoch().equals(order.epoch()))
                .orElseThrow(() -> new IOException("The epoch is over."));
        EngineProcess engine =
                attachment.engine().orElseThrow(() -> new IOException("The engine is about to be replaced."));
        if (order instanceof Order.SwitchLayers) {
            prepareCut();
        } else if (order instanceof Order.CatchUpReplica catchUp) {
            attachment.update(record -> record.withoutFaultOf(catchUp.target().replicaId()));
        }
        List<EngineOrders.Work> jobs = EngineOrders.workOf(order);
        OperationId operation = jobs.get(0).id().operationId();
        Outcome outcome = new Outcome.Done();
        try {
            for (int index = 0; index < jobs.size() && !(outcome instanceof Outcome.Failed); index++) {
                double before = index;
                outcome = EngineOrders.sum(outcome, follow(engine, jobs.get(index), wanted, done -> {
                    if (order instanceof Order.Repair && !(order instanceof Order.Joining)) {
                        copies.measureShare(
                                operation,
                                (before
                                                + (double) done.bytes()
                                                        / epoch.sizeBytes().bytes())
                                        / jobs.size(),
                                epoch.sizeBytes());
                    }
                }));
            }
        } finally {
            copies.forget(operation);
        }
        if (outcome instanceof Outcome.Done && order instanceof Order.Joining join) {
            attachment.update(record -> record.newest()
                    .filter(newest -> newest.epoch().equals(order.epoch()))
                    .map(newest -> record.with(newest.joinedBy(join.target())))
                    .orElse(record));
        }
        return outcome;
    }

    private Outcome follow(EngineProcess engine, EngineOrders.Work job, BooleanSupplier wanted, Consumer<Size> progress)
            throws IOException {
        while (wanted.getAsBoolean()) {
            Call advance = new Call.Advance(
                    attachment.id(),
                    order.epoch(),
                    job.id(),
                    Peers.of(job.replicas(), order.epoch()),
                    job.terms(),
                    copies.limitBytesPerSecond());
            Reply.Progress reply = engine.call(advance, Reply.Progress.class, EngineProcess.TIMEOUT);
            Outcome outcome = reply.outcome();
            if (outcome != null) {
                return outcome;
            }
            progress.accept(reply.doneBytes());
        }
        throw new IOException("The order is no longer open.");
    }

    private void prepareCut() throws IOException, OrderFailedException {
        attachment.frontends.drain();
        if (attachment.record().torn()) {
            throw new OrderFailedException(
                    "A write has failed, so the replicas may differ. Detach the volume, so that they are resynchronised.");
        }
    }
}
