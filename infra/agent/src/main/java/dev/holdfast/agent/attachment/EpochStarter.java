package dev.holdfast.agent.attachment;

import dev.holdfast.agent.engine.EngineProcess;
import dev.holdfast.agent.fence.EngineOrders;
import dev.holdfast.agent.order.OrderFailedException;
import dev.holdfast.agent.support.Log;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.volume.Limits;
import dev.holdfast.engine.control.Call;
import dev.holdfast.engine.control.Reply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;

/**
 * Has the engine serve an attachment in a new epoch:
 *
 * <ol>
 *   <li>it connects to the epoch's exports;
 *   <li>the fence and the attachment's record note that the epoch is this process's;
 *   <li>it goes on with the new connections;
 *   <li>the frontend is pointed to it, and any other engine lets go, upon which the frontend reconnects and resends;
 *   <li>a frontend is started, if there is to be a client and none serves this size.
 * </ol>
 *
 * <p>Only the second step cannot be repeated. An agent that finds the engine alive runs the later ones again.
 */
record EpochStarter(Attachment attachment, Order.StartEngine order, Limits limits) {
    interface Once {
        void use() throws IOException, OrderFailedException;
    }

    /** While no replica answers, a client's I/O is held for up to {@code hold}, and the order is tried again. */
    void claim(EngineProcess engine, Duration hold, Once start) throws IOException, OrderFailedException {
        Call connect = new Call.Connect(
                attachment.id(), order.epoch(), order.sizeBytes(), Peers.of(order.replicas(), order.epoch()));
        Reply.Connected connected = engine.call(connect, Reply.Connected.class, EngineProcess.TIMEOUT);
        if (!connected.faults().isEmpty()) {
            String detail = "Cannot use " + connected.faults().get(0).detail();
            if (connected.silent() && !attachment.hasBeenHeld(hold)) {
                throw new IOException(detail);
            }
            throw new OrderFailedException(detail, connected.faults());
        }
        start.use();
        EngineRecord epoch =
                new EngineRecord(order.epoch(), engine.process(), order.sizeBytes(), order.replicas(), null);
        attachment.update(record -> record.withoutOldFaults().with(epoch));
    }

    /** The socket gets its public name last, so no client can have written through a frontend that is not recorded as serving. */
    Outcome finish() throws IOException, OrderFailedException {
        startEpoch();
        if (!order.frontend()) {
            return new Outcome.Started(null, attachment.record().faults(), null);
        }

        if (attachment.record().phase() != AttachmentRecord.Phase.SERVING) {
            attachment.frontends.startFirst(order.sizeBytes());
            attachment.update(record -> record.in(AttachmentRecord.Phase.SERVING));
        }
        attachment.frontends.grow(order.sizeBytes());
        return new Outcome.Started(
                attachment.frontends.publish(order.sizeBytes()),
                attachment.record().faults(),
                attachment.record().clientBytes());
    }

    private void startEpoch() throws IOException, OrderFailedException {
        EngineProcess engine = attachment
                .engine()
                .orElseThrow(() -> new OrderFailedException(FailureCode.LOST, "The epoch's engine is gone."));
        List<EngineRecord> earlier = attachment.record().engines().stream()
                .filter(each -> each.epoch().isBefore(order.epoch()))
                .toList();
        boolean resending = attachment.record().phase() == AttachmentRecord.Phase.SERVING
                && earlier.stream().anyMatch(each -> !each.process().equals(engine.process()));
        Epoch last = earlier.isEmpty() ? null : earlier.get(earlier.size() - 1).epoch();
        Call start = new Call.Start(attachment.id(), EngineOrders.startOf(order, last, resending), limits);
        Reply.Damage damage;
        try {
            damage = engine.call(start, Reply.Damage.class, EngineProcess.TIMEOUT);
        } catch (EngineProcess.RefusedCallException e) {
            throw new OrderFailedException(FailureCode.LOST, Log.describe(e));
        }
        link(attachment.paths.engine(), engine.socket());
        attachment.leaveEnginesBut(engine);
        attachment.endHold();
        attachment.update(record -> record.damaged(damage.faults())
                .withEngines(record.newest().stream().toList()));
    }

    private static void link(Path link, Path socket) throws IOException {
        Path target = Path.of("..").resolve(socket.getFileName());
        if (!Files.isSymbolicLink(link) || !Files.readSymbolicLink(link).equals(target)) {
            Path draft = link.resolveSibling("engine.new");
            Files.deleteIfExists(draft);
            Files.move(Files.createSymbolicLink(draft, target), link, StandardCopyOption.ATOMIC_MOVE);
        }
    }
}
