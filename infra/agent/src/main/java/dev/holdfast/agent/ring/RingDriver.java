package dev.holdfast.agent.ring;

import static java.util.stream.Collectors.joining;

import dev.holdfast.agent.store.Directories;
import dev.holdfast.agent.store.StateFile;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.api.agent.NodeProtocol.RingSecrets;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.order.NodeOrder;
import dev.holdfast.commands.order.NodeOutcome;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.ring.RingConfig;
import dev.holdfast.commands.ring.RingReport;
import dev.holdfast.commands.ring.RingSeat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOSupplier;

/**
 * Keeps this machine's corosync and Pacemaker as the control plane orders.
 *
 * <p>Before anything is changed, the file and the running ring must be this ring's or nobody's, and the order's
 * {@code config_version} is recorded on disk, so that no older order undoes it. An order is done only when the running
 * daemons show its result.
 */
public final class RingDriver {
    /** The ring that the node has acted on. It outlives the seat, so that a late order cannot bring the node back. */
    record RingRecord(String name, long configVersion, boolean left) {}

    private final NodeId self;
    private final List<String> addresses;
    private final Path directory;
    private final UnaryOperator<RingSecrets> share;
    private final ServiceManager services;
    private final Pacemaker pacemaker = new Pacemaker();

    public RingDriver(NodeId self, List<String> addresses, Path dataDirectory, UnaryOperator<RingSecrets> share) {
        this.self = self;
        this.addresses = List.copyOf(addresses);
        this.directory = dataDirectory.resolve("ring");
        this.share = share;
        this.services = ServiceManager.ofThisMachine(directory);
    }

    /** An {@link IOException} is passing trouble. Long waits end with one once {@code wanted} turns false. */
    public synchronized NodeOutcome carryOut(NodeOrder.OnRing order, BooleanSupplier wanted) throws IOException {
        RingConfig config = order.config();
        RingDaemons daemons = new RingDaemons(services, pacemaker, wanted);
        try {
            if (order instanceof NodeOrder.CheckRing) {
                return check(config);
            }
            requireCurrent(order);
            if (order instanceof NodeOrder.LeaveRing) {
                leave(config.name(), config.configVersion(), daemons);
            } else if (order instanceof NodeOrder.StandDown) {
                standDown(config, daemons);
            } else {
                takeSeat(order, daemons);
            }
            return new NodeOutcome.Done();
        } catch (UnusableException e) {
            return new NodeOutcome.Failed(Log.describe(e));
        }
    }

    /** Only reads. */
    public RingReport report() {
        List<String> problems = new ArrayList<>();
        Optional<RingReport.Configured> file = read(() -> RingFiles.read().ring(), problems);
        Optional<Corosync.View> view = read(Corosync::look, problems);
        // A Pacemaker that is slow to answer is no reason to hold up a change of the ring.
        Optional<List<String>> listed = view.flatMap(running -> read(pacemaker::names, new ArrayList<>()));
        return new RingReport(
                // An adopted ring may know this node by a host name.
                view.flatMap(Corosync.View::self).map(RingSeat::addresses).orElse(addresses),
                file.orElse(null),
                problems.isEmpty() ? null : String.join(" ", problems),
                view.map(Corosync.View::running).orElse(null),
                listed.orElse(null));
    }

    /** For a node that was removed while it was away. */
    public synchronized void leave() {
        try {
            Optional<RingRecord> stored = stored().filter(ring -> !ring.left());
            if (stored.isPresent()) {
                leave(
                        stored.get().name(),
                        stored.get().configVersion(),
                        new RingDaemons(services, pacemaker, () -> true));
            }
        } catch (IOException | UnusableException e) {
            Log.info("This node was removed, but has not left the ring: " + Log.describe(e));
        }
    }

    /** After a boot, once the server has confirmed that the node is still a member. */
    public synchronized void resume() throws IOException {
        if (stored().filter(ring -> !ring.left()).isPresent()) {
            services.resume();
        }
    }

    private NodeOutcome check(RingConfig config) throws IOException {
        CorosyncConf file = requireAvailable(config);
        if (file.ring().isPresent()) {
            RingFiles.requireValid(file);
        }
        if (config.seatOf(self).isPresent() && stored().isEmpty()) {
            // An adopted voter has to know which ring to leave, should it be removed before its first change.
            store(new RingRecord(config.name(), 0, false));
        }
        Optional<RingConfig> running = Corosync.look().map(Corosync.View::config);
        return new NodeOutcome.RingSeen(
                running.isPresent(),
                Stream.concat(running.stream(), file.ring().map(RingReport.Configured::config).stream())
                        .mapToLong(RingConfig::configVersion)
                        .max()
                        .orElse(0));
    }

    private void standDown(RingConfig config, RingDaemons daemons) throws IOException {
        if (Corosync.look()
                .filter(view -> view.config().name().equals(config.name()))
                .isPresent()) {
            store(new RingRecord(config.name(), config.configVersion(), false));
            daemons.stop(RingService.PACEMAKER);
        }
    }

    private void takeSeat(NodeOrder.OnRing order, RingDaemons daemons) throws IOException {
        RingConfig config = order.config();
        RingSeat own =
                config.seatOf(self).orElseThrow(() -> new UnusableException("The order gives this node no seat."));
        CorosyncConf file = requireAvailable(config);
        boolean joining = order instanceof NodeOrder.JoinRing && config.seats().size() > 1;
        boolean newcomer = !holds(own, file);
        store(new RingRecord(config.name(), config.configVersion(), false));
        if (newcomer) {
            // They run the sample, or a seat that this machine has lost. A reload cannot change a node's own ID.
            daemons.stopBoth();
            if (joining) {
                Pacemaker.setConfigurationAside();
            }
        }
        CorosyncConf conf = newcomer || file.ring().isEmpty() ? borrowSettings(config, file) : file.with(config);
        if (conf.keyFile().isPresent() && (newcomer || RingFiles.readKey(conf).isEmpty())) {
            RingFiles.writeKey(conf, borrowKey(config, conf));
        }
        RingFiles.write(conf);
        if (!(order instanceof NodeOrder.WriteRing)) {
            daemons.runCorosync(conf.ring().orElseThrow(), joining ? 2 : 1);
            // Only now are they known to work.
            RingSecrets unused =
                    share.apply(new RingSecrets(RingFiles.readKey(conf).orElse(null), conf.text()));
        }
        if (order instanceof NodeOrder.RunRing run && run.purge() && Pacemaker.isInstalled()) {
            daemons.runPacemaker(config, own);
        }
    }

    /** Whether corosync runs as that seat or, if it is stopped, has it in its file. */
    private static boolean holds(RingSeat seat, CorosyncConf file) throws IOException {
        return Corosync.look()
                .map(view -> view.self().stream())
                .orElseGet(() -> file.ring().stream().flatMap(ring -> ring.config().seats().stream()))
                .anyMatch(found -> found.ringId() == seat.ringId());
    }

    private CorosyncConf borrowSettings(RingConfig config, CorosyncConf file) throws IOException {
        String kept = share.apply(new RingSecrets(null, null)).file();
        if (kept == null && config.seats().size() > 1) {
            throw new UnusableException("No voter has handed over the ring's settings.");
        }
        // A copy of the ring's own file could hold the key, and would outlast a wipe.
        if (file.ring().isEmpty()) {
            RingFiles.keepCopy();
        }
        return (kept == null ? file.forFounding() : CorosyncConf.parse(kept)).with(config);
    }

    private String borrowKey(RingConfig config, CorosyncConf conf) throws IOException {
        String kept = share.apply(new RingSecrets(null, null)).key();
        if (kept == null && config.seats().size() > 1) {
            throw new UnusableException("No voter has handed over the ring's key.");
        }
        return kept != null ? kept : RingFiles.readKey(conf).orElseGet(RingFiles::newKey);
    }

    private void leave(String ring, long configVersion, RingDaemons daemons) throws IOException {
        CorosyncConf file = RingFiles.read();
        Optional<String> written = file.ring().map(found -> found.config().name());
        // Without a file, what is left belongs to a wipe or a join that was cut short.
        boolean cutShort = file.text().isEmpty()
                && stored().filter(stored -> stored.name().equals(ring) && !stored.left())
                        .isPresent();
        boolean ours = Corosync.look()
                .map(view -> view.config().name())
                .or(() -> written)
                .map(ring::equals)
                .orElse(cutShort);
        store(new RingRecord(ring, configVersion, !ours));
        // The files go first: whatever keeps the daemons from stopping, they must not start again.
        if (written.map(ring::equals).orElse(ours && cutShort)) {
            RingFiles.wipe(file);
        }
        if (ours) {
            daemons.stopBoth();
            Pacemaker.setConfigurationAside();
            store(new RingRecord(ring, configVersion, true));
            Log.info("This node has left the ring " + ring + ".");
        }
    }

    /** Returns the file, which like the running ring is this ring's or nobody's. */
    private static CorosyncConf requireAvailable(RingConfig config) throws IOException {
        CorosyncConf file = RingFiles.read();
        Stream.concat(
                        file.ringName().stream(),
                        Corosync.look().map(view -> view.config().name()).stream())
                .filter(name -> !name.equals(config.name()))
                .findFirst()
                .ifPresent(other -> {
                    throw new UnusableException(
                            "This machine's corosync belongs to the ring %s, not %s. If that ring can do without it, stop corosync and remove %s."
                                    .formatted(Refusal.quote(other), Refusal.quote(config.name()), RingFiles.CONF));
                });
        return file;
    }

    private void requireCurrent(NodeOrder.OnRing order) throws IOException {
        RingConfig config = order.config();
        stored().filter(stored -> stored.name().equals(config.name()))
                .filter(stored -> (stored.left() && !(order instanceof NodeOrder.LeaveRing))
                        ? stored.configVersion() >= config.configVersion()
                        : stored.configVersion() > config.configVersion())
                .ifPresent(newer -> {
                    throw new UnusableException("The order is for config_version %d, and this node has acted on %d."
                            .formatted(config.configVersion(), newer.configVersion()));
                });
    }

    private Optional<RingRecord> stored() throws IOException {
        return StateFile.read(directory.resolve("ring.json"), RingRecord.class);
    }

    private void store(RingRecord stored) throws IOException {
        if (!stored().equals(Optional.of(stored))) {
            Directories.create(directory);
            StateFile.write(directory.resolve("ring.json"), stored);
        }
    }

    private static <T> Optional<T> read(IOSupplier<Optional<T>> reading, List<String> problems) {
        try {
            return reading.get();
        } catch (IOException | UnusableException e) {
            problems.add(Log.describe(e));
            return Optional.empty();
        }
    }
}
