package dev.holdfast.agent.attachment;

import dev.holdfast.agent.order.OrderFailedException;
import dev.holdfast.agent.qemu.Nbd;
import dev.holdfast.agent.qemu.Qmp;
import dev.holdfast.agent.qemu.QmpException;
import dev.holdfast.agent.support.Log;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.host.process.Deadline;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * Moves a running engine to its members' new layers, which makes the old ones a snapshot:
 *
 * <ol>
 *   <li>connect to the new layers, as a second quorum;
 *   <li>drain the frontend, so that no write is left that an earlier engine gave to only some members;
 *   <li>flush, so that the next step has little to;
 *   <li>swap the quorums. QEMU drains and flushes first, so each write goes wholly to the old layers or wholly to the new.
 * </ol>
 *
 * <p>The client pauses only for the two drains. Nothing holds its I/O in between, so the agent may die at any point.
 */
record LayerSwitch(Attachment attachment, Attachment.Control control, Order.SwitchLayers order) {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    Outcome run() throws IOException, OrderFailedException {
        if (!control.mirroring().tryLock()) {
            throw new IOException("The engine is busy with a copy.");
        }
        try {
            EngineRecord engine = attachment
                    .record()
                    .newest()
                    .filter(newest -> newest.epoch().equals(order.epoch()))
                    .orElseThrow(() -> new IOException("The engine has been replaced."));
            if (!engine.finished().contains(order.operationId())) {
                move(engine);
            }
        } finally {
            control.mirroring().unlock();
        }
        List<Fault> faults = attachment.collectFaults(false).stream()
                .filter(fault -> order.replicas().stream()
                        .anyMatch(member -> member.replicaId().equals(fault.replicaId())))
                .toList();
        if (!faults.isEmpty() || attachment.hasRunOutOfSpace()) {
            throw new OrderFailedException(
                    "A write has failed, so the replicas may differ."
                            + (faults.isEmpty() ? " Detach the volume, so that they are resynchronised." : ""),
                    faults);
        }
        return new Outcome.Done();
    }

    private void move(EngineRecord engine) throws IOException, OrderFailedException {
        Qmp qmp = control.qmp();
        EngineRecord next = engine.switchedTo(exportsFor(engine));
        try {
            // One of that name is left from an earlier switch, unless this very one has put it in use already.
            qmp.attempt("blockdev-del", Map.of("node-name", next.quorum()));
            if (!qmp.hasNode(next.quorum())) {
                ReplicaExport.requireServed(next.exports(), next.sizeBytes());
                qmp.call("blockdev-add", BlockGraph.quorum(next.quorum(), next.members(), next.epoch()));
            }
            try (Qmp frontend = new Qmp(attachment.paths.frontendMonitor())) {
                // A transaction begins by draining every node, and this one has nothing else to do.
                frontend.call("transaction", Map.of("actions", List.of()), Deadline.in(TIMEOUT));
            }
            Nbd.flush(Nbd.Peer.at(attachment.paths.engine()), attachment.id().value(), Deadline.in(TIMEOUT));
            BlockGraph.reopenOn(qmp, next.quorum(), TIMEOUT);
        } catch (QmpException | Nbd.FlushFailedException e) {
            throw new OrderFailedException(Log.describe(e), attachment.collectFaults(false));
        }
        attachment.updateEngine(control, unused -> next.having(order.operationId()));
        qmp.attempt("blockdev-del", Map.of("node-name", engine.quorum()));
    }

    /** In the engine's own order, so that reads still come from the same member. */
    private List<Endpoint> exportsFor(EngineRecord engine) throws OrderFailedException {
        List<Endpoint> exports = engine.members().stream()
                .flatMap(member -> order.replicas().stream()
                        .filter(export -> export.replicaId().equals(member.replicaId())))
                .toList();
        if (exports.size() != engine.members().size()
                || exports.size() != order.replicas().size()
                || engine.target() != null) {
            throw new OrderFailedException(
                    FailureCode.WRONG_IDENTITY, "The engine writes to other replicas than the order names.");
        }
        return exports;
    }
}
