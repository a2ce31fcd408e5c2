package dev.holdfast.agent;

import dev.holdfast.agent.attachment.AttachmentOrders;
import dev.holdfast.agent.attachment.Attachments;
import dev.holdfast.agent.backup.BackupWorkers;
import dev.holdfast.agent.engine.EngineProcesses;
import dev.holdfast.agent.fence.Fence;
import dev.holdfast.agent.fence.VolumeRecord;
import dev.holdfast.agent.inventory.InventoryScanner;
import dev.holdfast.agent.inventory.SpaceMeter;
import dev.holdfast.agent.keys.KeyFetcher;
import dev.holdfast.agent.keys.KeyFiles;
import dev.holdfast.agent.link.JoinTokenSource;
import dev.holdfast.agent.link.ServerLink;
import dev.holdfast.agent.link.ServerTrust;
import dev.holdfast.agent.mount.MountResizer;
import dev.holdfast.agent.node.NodeOrders;
import dev.holdfast.agent.order.Admission;
import dev.holdfast.agent.order.CopyTracker;
import dev.holdfast.agent.order.Dispatcher;
import dev.holdfast.agent.order.Step;
import dev.holdfast.agent.qemu.NbdTls;
import dev.holdfast.agent.recovery.LostStateRepair;
import dev.holdfast.agent.recovery.RecordExpiry;
import dev.holdfast.agent.recovery.RecoveryLink;
import dev.holdfast.agent.recovery.RecoveryRecords;
import dev.holdfast.agent.recovery.RecoveryScanner;
import dev.holdfast.agent.release.InstalledReleases;
import dev.holdfast.agent.release.ReleaseOrders;
import dev.holdfast.agent.replica.BaselineChecker;
import dev.holdfast.agent.replica.Handover;
import dev.holdfast.agent.replica.ListenAddress;
import dev.holdfast.agent.replica.ReplicaOrders;
import dev.holdfast.agent.replica.ReplicaServer;
import dev.holdfast.agent.replica.ReplicaShutdown;
import dev.holdfast.agent.ring.RingDriver;
import dev.holdfast.agent.store.DataDirectory;
import dev.holdfast.agent.store.Directories;
import dev.holdfast.agent.store.DiskCapacities;
import dev.holdfast.agent.store.DiskDirectory;
import dev.holdfast.agent.store.DiskOption;
import dev.holdfast.agent.store.DiskSetup;
import dev.holdfast.agent.store.Disks;
import dev.holdfast.agent.store.LastEvent;
import dev.holdfast.agent.store.NodeIdentity;
import dev.holdfast.agent.store.ProcessLogs;
import dev.holdfast.agent.store.SocketDirectory;
import dev.holdfast.agent.store.StateFile;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.Threads;
import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.agent.zfs.LocalStorage;
import dev.holdfast.agent.zfs.PoolOption;
import dev.holdfast.agent.zfs.PoolSetup;
import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.api.agent.KeyProtocol;
import dev.holdfast.api.client.Servers;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.host.tls.Loopback;
import dev.holdfast.host.tls.TlsMode;
import dev.holdfast.host.tls.TrustedServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/** One run of the agent: join if need be, adopt or start the storage processes, say hello, and take orders until ended. */
final class Agent {
    private static final Duration KEY_PAUSE = Duration.ofSeconds(2);

    record Options(
            NodeName name,
            Servers server,
            JoinTokenSource joinToken,
            @Nullable Tag zone,
            List<Tag> tags,
            List<DiskOption> disks,
            List<PoolOption> pools,
            @Nullable Size capacity,
            ListenAddress address,
            TlsMode nbdTls,
            List<String> ringAddresses,
            @Nullable Path releases) {}

    private final Options options;
    private final DiskCapacities capacities;
    private final DataDirectory data;
    private final NodeIdentity identity;

    /** What the disks of a node that has not joined are stamped with: it has been reinstalled, or they are another's. */
    private final DiskDirectory.@Nullable Stamp inherited;

    private final SocketDirectory sockets;
    private final KeyFiles keyFiles;
    private final ReplicaServer replicaServer;
    private final EngineProcesses engines;
    private final ServerLink link;
    private final ServerTrust trust;
    private final @Nullable RingDriver ring;
    private final CopyTracker copies = new CopyTracker();
    private AgentProtocol.@Nullable Hello said;
    private volatile @Nullable Storage storage;

    private record Storage(Attachments attachments, Disks disks) {}

    /** The stored form of the mark that a removed node keeps. */
    record Removed(NodeId nodeId) {}

    Agent(Options options, DataDirectory data) throws IOException {
        this.options = options;
        this.capacities = new DiskCapacities(options.capacity());
        this.data = data;
        data.mendStateFiles();
        NodeIdentity stored = NodeIdentity.loadOrCreate(data, options.name());
        this.inherited =
                stored.clusterId() == null ? inheritedStamp(data, options).orElse(null) : null;
        this.identity = inherited == null ? stored : stored.claiming(inherited.nodeId());
        this.sockets = SocketDirectory.open(data, identity.nodeId());
        this.keyFiles = new KeyFiles(data.root(), identity.nodeId());
        this.replicaServer = new ReplicaServer(data, sockets, keyFiles);
        this.engines = new EngineProcesses(data, sockets, Main.version());
        this.trust = new ServerTrust(data.root(), options.joinToken());
        TrustedServers.alsoPin(trust::pins);
        this.link = new ServerLink(options.server(), identity, data.instance(), () -> Uncheck.run(this::retire));
        this.ring = options.ringAddresses().isEmpty()
                ? null
                : new RingDriver(identity.nodeId(), options.ringAddresses(), data.root(), link.client()::share);
    }

    void run() throws IOException {
        if (Files.exists(data.removed())) {
            leaveRing();
            throw new UnusableException(removal());
        }
        if (identity.clusterId() != null) {
            link.arrive();
        }
        boolean adopted = replicaServer.anyRunning();
        try {
            if (!adopted) {
                options.address().claim();
            }
            ClusterId cluster = cluster();
            Disks disks = new DiskSetup(data, cluster, identity.nodeId()).open(options.disks());
            LocalStorage local = new LocalStorage(new PoolSetup(data, cluster, identity.nodeId()), options.pools());
            LastEvent lastEvent = new LastEvent(data);
            Attachments attachments = new Attachments(data, sockets, engines);
            RecoveryRecords records = new RecoveryRecords(data, cluster, identity.nodeId(), lastEvent);
            Admission admission = new Admission(
                    new Fence(cluster, identity.nodeId(), disks.ids()),
                    data,
                    lastEvent,
                    volume -> records.outlineOf(volume)
                            .map(outline -> VolumeRecord.rebuilt(
                                    outline, attachments.lastEngineOf(volume).orElse(null))));
            records.readBy(new LostStateRepair(identity.nodeId(), admission, attachments, local)::read);
            BaselineChecker baselines = new BaselineChecker(disks, replicaServer);
            Handover handover = new Handover(replicaServer, disks);
            storage = new Storage(attachments, disks);
            UnaryOperator<Step.Handler> byKind = local.router(admission, copies);
            BackupWorkers workers = new BackupWorkers(link.client(), hasPrivateLink(), copies);
            Dispatcher dispatcher = new Dispatcher(
                    records.before(byKind.apply(new ReplicaOrders(
                            admission,
                            disks,
                            replicaServer,
                            handover,
                            options.address(),
                            baselines,
                            copies,
                            engines,
                            workers))),
                    workers.before(records.before(byKind.apply(new AttachmentOrders(admission, attachments, copies)))),
                    link.client()::answer);
            KeyFetcher keys = startNbdTls();
            replicaServer.ensure(options.address());
            RecoveryLink recovery = new RecoveryLink(
                    link,
                    options.joinToken(),
                    new RecoveryScanner(cluster, data, disks, admission, records, local),
                    lastEvent,
                    () -> hello(cluster, disks, local),
                    () -> dispatcher.accept(List.of()));
            recovery.start();
            introduce(cluster, disks, local);
            adopted = true;
            Log.info(identity + " is ready, in cluster " + cluster + ".");

            ReleaseOrders releases = options.releases() == null
                    ? null
                    : new ReleaseOrders(
                            data,
                            new InstalledReleases(options.releases()),
                            Main.version(),
                            handover,
                            attachments,
                            admission,
                            volume -> Uncheck.get(() -> records.outlineOf(volume))
                                    .map(outline -> outline.name().value())
                                    .orElse(volume.value()));
            AgentLoops loops = new AgentLoops(link, dispatcher, copies);
            loops.watchAttachments(attachments, engines, local);
            loops.sendHeartbeats(releases);
            loops.keepReplicaServer(replicaServer, options.address());
            if (releases != null) {
                releases.started();
            }

            new NodeOrders(cluster, identity.nodeId(), link.client(), lastEvent, recovery, ring, releases).start();
            MountResizer resizer = new MountResizer(attachments::clientSockets);
            loops.reportInventory(
                    new InventoryScanner(
                            cluster,
                            data,
                            disks,
                            replicaServer,
                            baselines,
                            records,
                            attachments,
                            local,
                            new SpaceMeter(),
                            resizer),
                    () -> introduce(cluster, disks, local),
                    trust);
            loops.growMounts(resizer);
            loops.replenishReserves(data, disks);
            loops.tidyFiles(
                    new ProcessLogs(data),
                    new RecordExpiry(identity.nodeId(), disks, attachments::held, admission, records, local));
            loops.takeOrders(lastEvent, keys);
        } finally {
            // A start that fails leaves no process of its own, and ends none that may be serving.
            if (!adopted) {
                replicaServer.stop();
                removeSocketsIfUnused();
            }
        }
    }

    /** Ends all that a removed node runs, and then the agent. Whatever files it still has are left for the operator. */
    private synchronized void retire() throws IOException {
        leaveRing();
        Storage running = storage;
        if (running != null) {
            running.attachments().parkAll();
            ReplicaShutdown.flushAll(replicaServer, running.disks());
        }
        engines.stop();
        replicaServer.stop();
        Directories.remove(sockets.path());
        StateFile.write(data.removed(), new Removed(identity.nodeId()));
        System.exit(Main.complain(removal()));
    }

    private KeyFetcher startNbdTls() throws IOException {
        TlsMode mode = options.nbdTls();
        boolean privateLink = hasPrivateLink();
        boolean serves = mode == TlsMode.ON
                || (mode == TlsMode.AUTO && !options.address().isLoopback());
        KeyFetcher keys = new KeyFetcher(
                keyFiles,
                serves,
                replicaServer,
                (held, report) ->
                        link.client().nbdKey(new KeyProtocol.Ask(Main.version(), privateLink, held, serves, report)));
        NbdTls.use(keys);
        keys.refresh();
        while (mode == TlsMode.ON && !keys.serves()) {
            Log.info("Waiting for this node's keys, without which --nbd-tls on serves nothing.");
            Threads.pause(KEY_PAUSE);
            keys.refresh();
        }
        Threads.repeat("NBD keys", KEY_PAUSE, keys::refresh);
        return keys;
    }

    private boolean hasPrivateLink() {
        return options.nbdTls() == TlsMode.ON
                || options.server().urls().stream().allMatch(Loopback::isPrivate);
    }

    private void leaveRing() {
        if (ring != null) {
            ring.leave();
        }
    }

    private String removal() {
        Refusal why = new NodeRef(identity.nodeId(), identity.name()).removedRefusal();
        return why.detail() + " " + why.hint();
    }

    private void removeSocketsIfUnused() throws IOException {
        if (Directories.list(sockets.path()).isEmpty()) {
            Files.deleteIfExists(sockets.path());
        }
    }

    private static Optional<DiskDirectory.Stamp> inheritedStamp(DataDirectory data, Options options)
            throws IOException {
        return DiskSetup.firstStamp(data, options.disks()).or(() -> PoolSetup.firstStamp(options.pools()));
    }

    private ClusterId cluster() throws IOException {
        ClusterId cluster = identity.clusterId();
        if (cluster == null) {
            if (inherited == null) {
                DiskSetup.requireFresh(data, options.disks());
                PoolSetup.requireFresh(options.pools());
                cluster = link.join(options.joinToken(), Main.version());
            } else {
                cluster = link.reclaim(inherited.clusterId(), options.joinToken(), Main.version());
            }
            trust.keep();
            identity.joined(data, cluster);
        }
        return cluster;
    }

    /** Says hello, and again whenever a disk has gone or come back, so that replicas are placed only on those that are there. */
    private void introduce(ClusterId cluster, Disks disks, LocalStorage local) throws IOException {
        AgentProtocol.Hello hello = hello(cluster, disks, local);
        if (!hello.equals(said)) {
            disks.all()
                    .forEach(disk -> Log.info("The disk %s at %s is %s."
                            .formatted(
                                    disk.id(),
                                    disk.path(),
                                    disk.isPresent() ? "in use" : "missing, and the node runs without it")));
            link.hello(hello);
            trust.keep();
            said = hello;
        }
    }

    private AgentProtocol.Hello hello(ClusterId cluster, Disks disks, LocalStorage local) throws IOException {
        return new AgentProtocol.Hello(
                cluster,
                Main.version(),
                options.zone(),
                options.tags(),
                Stream.concat(capacities.describe(disks).stream(), local.describe().stream())
                        .toList());
    }
}
