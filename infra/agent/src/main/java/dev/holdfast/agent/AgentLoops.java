package dev.holdfast.agent;

import dev.holdfast.agent.attachment.AttachmentWatcher;
import dev.holdfast.agent.attachment.Attachments;
import dev.holdfast.agent.engine.EngineProcesses;
import dev.holdfast.agent.inventory.InventoryScanner;
import dev.holdfast.agent.keys.KeyFetcher;
import dev.holdfast.agent.link.FindingReporter;
import dev.holdfast.agent.link.IoReporter;
import dev.holdfast.agent.link.ServerLink;
import dev.holdfast.agent.link.ServerTrust;
import dev.holdfast.agent.mount.MountResizer;
import dev.holdfast.agent.order.CopyTracker;
import dev.holdfast.agent.order.Dispatcher;
import dev.holdfast.agent.recovery.RecordExpiry;
import dev.holdfast.agent.release.ReleaseOrders;
import dev.holdfast.agent.replica.ListenAddress;
import dev.holdfast.agent.replica.ReplicaServer;
import dev.holdfast.agent.store.DataDirectory;
import dev.holdfast.agent.store.DiskDirectory;
import dev.holdfast.agent.store.Disks;
import dev.holdfast.agent.store.LastEvent;
import dev.holdfast.agent.store.ProcessLogs;
import dev.holdfast.agent.store.SpaceReserve;
import dev.holdfast.agent.support.Threads;
import dev.holdfast.agent.zfs.LocalStorage;
import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.host.process.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.io.function.IORunnable;
import org.jspecify.annotations.Nullable;

/** What an agent does over and over once it is ready, and how often. Each loop has a thread of its own, so that none holds up another. */
record AgentLoops(ServerLink link, Dispatcher dispatcher, CopyTracker copies) {
    private static final Duration WATCH_PAUSE = Duration.ofMillis(10);
    private static final Duration LOOK_PAUSE = Duration.ofMillis(200);
    private static final Duration HEARTBEAT_PAUSE = Duration.ofSeconds(1);
    private static final Duration EXPIRY_PAUSE = Duration.ofHours(1);
    private static final Duration INVENTORY_PAUSE = Duration.ofSeconds(3);

    void watchAttachments(Attachments attachments, EngineProcesses engines, LocalStorage local) {
        AttachmentWatcher watcher = new AttachmentWatcher(attachments, dispatcher::stuckExports);
        engines.watch(engine -> {
            watcher.wake();
            attachments.correct(engine);
        });
        FindingReporter reporter = new FindingReporter(link.client()::report);
        IoReporter io =
                new IoReporter(attachments::counted, attachments::counters, link.client()::report, attachments::apply);
        Threads.repeat("engine", LOOK_PAUSE, attachments::ensureEngine);
        Threads.repeat("retired engines", HEARTBEAT_PAUSE, attachments::stopUnusedEngines);

        Threads.repeat("older frontends", INVENTORY_PAUSE, attachments::stopUnusedFrontends);
        Threads.repeat("resends", INVENTORY_PAUSE, attachments::confirmResends);
        Threads.repeat("watcher", WATCH_PAUSE, () -> reporter.report(local.addTo(watcher.look())));
        Threads.repeat("I/O report", LOOK_PAUSE, io::look);
        Threads.repeat("mounts", HEARTBEAT_PAUSE, local::watch);
    }

    void sendHeartbeats(@Nullable ReleaseOrders releases) {
        Threads.repeat("heartbeat", HEARTBEAT_PAUSE, () -> {
            if (releases != null) {
                releases.writeHeartbeat();
            }
            List<AgentProtocol.FailingOrder> failing = dispatcher.failing();
            link.heartbeat(new AgentProtocol.Heartbeat(copies.progress(), failing.isEmpty() ? null : failing));
        });
    }

    void keepReplicaServer(ReplicaServer server, ListenAddress address) {
        Threads.repeat("replica server", LOOK_PAUSE, () -> server.ensure(address));
        Threads.repeat("retired replica servers", INVENTORY_PAUSE, server::stopEmptied);
    }

    /** {@code introduce} tells the server of any disk that has gone or come back. */
    void reportInventory(InventoryScanner scanner, IORunnable introduce, ServerTrust trust) {
        Threads.repeat("inventory", LOOK_PAUSE, () -> {
            List<Optional<String>> faults = scanner.faults();
            try {
                introduce.run();
                link.client().report(scanner.take());
                trust.keep();
            } finally {
                // Placement has to hear at once of a disk that stops taking writes.
                Deadline due = Deadline.in(INVENTORY_PAUSE.minus(LOOK_PAUSE));
                while (!due.passed() && faults.equals(scanner.faults())) {
                    Threads.pause(LOOK_PAUSE);
                }
            }
        });
    }

    void growMounts(MountResizer resizer) {
        Threads.repeat("mount resizer", HEARTBEAT_PAUSE, resizer::look);
    }

    void tidyFiles(ProcessLogs logs, RecordExpiry expiry) {
        Threads.repeat("logs", HEARTBEAT_PAUSE, logs::trim);
        Threads.repeat("expired records", EXPIRY_PAUSE, expiry::run);
    }

    void replenishReserves(DataDirectory data, Disks disks) {
        Threads.repeat("reserve", INVENTORY_PAUSE, () -> {
            SpaceReserve.of(data.root()).replenish();
            for (DiskDirectory disk : disks.present()) {
                SpaceReserve.of(disk.path()).replenish();
                SpaceReserve.of(disk.path()).replenishMergeRoom();
            }
        });
    }

    /** On the caller's thread, and for ever. */
    void takeOrders(LastEvent lastEvent, KeyFetcher keys) {
        while (true) {
            List<OrderId> known = dispatcher.known();
            AgentProtocol.Orders orders = link.poll(known, copies.limitMiBPerSecond(), lastEvent);
            if (!Set.copyOf(known)
                    .containsAll(orders.orders().stream()
                            .map(AgentProtocol.Delivery::id)
                            .toList())) {
                keys.refreshBeforeOrders();
            }
            copies.limitTo(orders.rebuildMiBPerSecond());
            dispatcher.accept(orders.orders());
        }
    }
}
