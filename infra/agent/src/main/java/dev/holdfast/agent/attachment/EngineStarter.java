package dev.holdfast.agent.attachment;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.agent.order.OrderFailedException;
import dev.holdfast.agent.process.Daemon;
import dev.holdfast.agent.qemu.Nbd;
import dev.holdfast.agent.qemu.Qmp;
import dev.holdfast.agent.support.Log;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/**
 * Starts an epoch's engine and puts it in place:
 *
 * <ol>
 *   <li>start it on a socket of its own;
 *   <li>rename that over the one the frontend connects to;
 *   <li>kill the older engines, upon which the frontend reconnects and resends;
 *   <li>start the frontend and the gate, if there is to be a client and they are not running.
 * </ol>
 *
 * <p>Only the first step cannot be repeated. An agent that finds the engine alive runs the others again.
 */
record EngineStarter(Attachment attachment, Order.StartEngine order) {
    interface Permit {
        void use() throws IOException, OrderFailedException;
    }

    void launch(Permit permit) throws IOException, OrderFailedException {
        AttachmentPaths paths = attachment.paths;
        String prelude = BlockGraph.enginePrelude(order.epoch(), paths);
        new EventFile(paths.eventsOut(order.epoch())).create();
        try (Daemon daemon = Daemon.hold(paths.log("engine"), prelude, BlockGraph.engine(order, paths))) {
            permit.use();
            EngineRecord engine = new EngineRecord(
                    order.epoch(), daemon.id(), order.sizeBytes(), order.replicas(), null, List.of(), null);
            attachment.update(record -> record.withoutOldFaults().with(engine));
            daemon.release();
        }
    }

    /** The gate gets its public name last, so no client can have written through a frontend that is not recorded as serving. */
    Outcome finish() throws IOException, OrderFailedException {
        AttachmentPaths paths = attachment.paths;
        if (order.frontend() && attachment.record().phase() != AttachmentRecord.Phase.SERVING) {
            placeEngineAndFrontend(paths);
            attachment.update(record -> record.in(AttachmentRecord.Phase.SERVING));
        } else {
            placeEngine();
        }
        String uri = null;
        if (order.frontend()) {
            publish(paths.startingGate(), paths.gate());
            uri = "nbd+unix:///" + attachment.id() + "?socket=" + paths.gate();
        }
        return new Outcome.Started(uri, attachment.record().faults());
    }

    private void placeEngine() throws IOException, OrderFailedException {
        EngineRecord engine = attachment.record().newest().orElseThrow();
        if (!logsEvents() || Files.exists(attachment.paths.eventsIn(order.epoch()))) {
            awaitReady(engine);
        }
        publish(attachment.paths.startingEngine(order.epoch()), attachment.paths.engine());
        retireOlder(engine);
    }

    /** The FIFO is removed when the engine has been seen ready, which is how a repeat knows. */
    private void awaitReady(EngineRecord engine) throws IOException, OrderFailedException {
        AttachmentPaths paths = attachment.paths;
        Path socket = paths.startingEngine(order.epoch());
        try {
            Daemon.awaitReady(engine.process(), paths.log("engine"), () -> logsEvents() && serves(socket));
            try (Qmp qmp = new Qmp(paths.engineMonitor(order.epoch()))) {
                DirtyBitmap.add(qmp);
            }
            Files.deleteIfExists(paths.eventsIn(order.epoch()));
        } catch (IOException e) {
            engine.process().kill();
            forget(engine);
            List<Fault> faults = ReplicaExport.check(engine.exports(), engine.sizeBytes(), ReplicaExport.TIMEOUT);
            throw new OrderFailedException("The engine did not start. " + Log.describe(e), faults);
        }
    }

    /** The greeting and the reply to it, which come only once the daemon has made its socket and runs its main loop. */
    private boolean logsEvents() throws IOException {
        Path events = attachment.paths.eventsOut(order.epoch());
        if (!Files.exists(events)) {
            return false;
        }
        try (InputStream in = Files.newInputStream(events)) {
            return new String(in.readNBytes(1024), UTF_8).contains("\"return\"");
        }
    }

    private void retireOlder(EngineRecord current) throws IOException {
        for (EngineRecord older : attachment.record().engines()) {
            if (older.epoch().isBefore(current.epoch())) {
                older.process().kill();
                attachment.collectFaults(true);
                forget(older);
            }
        }
    }

    private void forget(EngineRecord engine) throws IOException {
        new EventFile(attachment.paths.eventsOut(engine.epoch())).delete();
        for (Path file : attachment.paths.ofEngine(engine.epoch())) {
            Files.deleteIfExists(file);
        }
        attachment.update(record -> record.without(engine));
    }

    /** The frontend and the gate are forked and recorded while the engine starts, and run once it is in place. */
    private void placeEngineAndFrontend(AttachmentPaths paths) throws IOException, OrderFailedException {
        attachment.killFrontend();
        for (Path stale : List.of(paths.frontend(), paths.startingGate(), paths.gate())) {
            Files.deleteIfExists(stale);
        }
        try (Daemon frontend = Daemon.hold(paths.log("frontend"), "", BlockGraph.frontend(attachment.id(), paths));
                Daemon gate = Daemon.hold(paths.log("gate"), "", BlockGraph.gate(attachment.id(), paths))) {
            attachment.update(record -> record.withFrontend(frontend.id(), gate.id()));
            try {
                placeEngine();
            } catch (IOException | OrderFailedException e) {
                attachment.killFrontend();
                throw e;
            }
            frontend.release();
            gate.release();
            try {
                Daemon.awaitReady(frontend.id(), paths.log("frontend"), () -> serves(paths.frontend()));
                Daemon.awaitReady(gate.id(), paths.log("gate"), () -> serves(paths.startingGate()));
            } catch (IOException e) {
                attachment.killAll();
                throw new OrderFailedException("The frontend or gate did not start. " + Log.describe(e));
            }
        }
    }

    private boolean serves(Path socket) {
        return Files.exists(socket) && Nbd.serves(socket, attachment.id().value());
    }

    private static void publish(Path starting, Path socket) throws IOException {
        if (Files.exists(starting)) {
            Files.move(starting, socket, StandardCopyOption.ATOMIC_MOVE);
        }
    }
}
