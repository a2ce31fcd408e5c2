package dev.holdfast.agent.ring;

import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.Threads;
import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.commands.ring.RingConfig;
import dev.holdfast.commands.ring.RingReport;
import dev.holdfast.commands.ring.RingSeat;
import dev.holdfast.host.process.Deadline;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.commons.io.function.IOSupplier;

/**
 * Brings corosync and Pacemaker to a state, for one order. Each method looks, takes the next step and looks again, so it
 * can start from wherever an earlier try has ended.
 */
final class RingDaemons {
    private static final Duration PAUSE = Duration.ofMillis(200);

    /** After this the order starts over, which puts in the log what it waits for. */
    private static final Duration TIMEOUT = Duration.ofSeconds(45);

    private static final Duration BETWEEN_RELOADS = Duration.ofSeconds(2);
    private static final int MAX_STARTS = 3;

    private final ServiceManager services;
    private final Pacemaker pacemaker;
    private final BooleanSupplier wanted;
    private final Map<RingService, Integer> starts = new EnumMap<>(RingService.class);
    private Deadline nextReload = Deadline.in(Duration.ZERO);

    RingDaemons(ServiceManager services, Pacemaker pacemaker, BooleanSupplier wanted) {
        this.services = services;
        this.pacemaker = pacemaker;
        this.wanted = wanted;
    }

    /** Until corosync runs the file, which says {@code expected}, with a quorum and at least {@code company} nodes. */
    void runCorosync(RingReport.Configured expected, int company) throws IOException {
        List<Integer> seated =
                expected.config().seats().stream().map(RingSeat::ringId).toList();
        await(() -> {
            RingReport.Running running =
                    Corosync.look().map(Corosync.View::running).orElse(null);
            if (running == null) {
                keepStarted(RingService.COROSYNC);
                return Optional.of("corosync to start");
            }
            if (!running.configured().equals(expected)) {
                if (nextReload.passed()) {
                    Log.info("Reloading corosync, for config_version "
                            + expected.config().configVersion() + ".");
                    Corosync.reload();
                    nextReload = Deadline.in(BETWEEN_RELOADS);
                }
                return Optional.of(
                        "corosync to run config_version " + expected.config().configVersion());
            }
            if (!seated.containsAll(running.online())) {
                return Optional.of("the nodes without a seat to drop out of the ring");
            }
            if (running.expectedVotes() != seated.size()) {
                // A reload can count a leaver that is still there, and a peer with an old file announces its own count.
                Corosync.expectVotes(seated.size());
                return Optional.of("corosync to expect " + seated.size() + " votes");
            }
            return running.quorate() && running.online().size() >= company
                    ? Optional.empty()
                    : Optional.of("other voters to answer");
        });
    }

    /** Until Pacemaker runs, and lists no node that lacks a seat. */
    void runPacemaker(RingConfig config, RingSeat own) throws IOException {
        List<String> seated = config.seats().stream()
                .map(seat -> Integer.toString(seat.ringId()))
                .toList();
        await(() -> {
            if (!RingService.COROSYNC.listens()) {
                throw new IOException("corosync has ended.");
            }
            if (!RingService.PACEMAKER.listens()) {
                keepStarted(RingService.PACEMAKER);
                return Optional.of("Pacemaker to start");
            }
            Pacemaker.Nodes nodes = pacemaker.nodes().orElse(null);
            // A change to a configuration that it has not yet exchanged could make that one win over the cluster's.
            if (nodes == null || !nodes.joined().contains(Integer.toString(own.ringId()))) {
                return Optional.of("Pacemaker to join its cluster");
            }
            List<String> strangers = nodes.names().keySet().stream()
                    .filter(id -> !seated.contains(id))
                    .toList();
            for (String id : strangers) {
                Pacemaker.purge(id, nodes);
            }
            return strangers.isEmpty() ? Optional.empty() : Optional.of("Pacemaker to forget the nodes " + strangers);
        });
    }

    void stop(RingService service) throws IOException {
        if (services.isUp(service)) {
            Log.info("Stopping " + service + ".");
            services.askToStop(service);
            await(() -> services.isUp(service) ? Optional.of(service + " to stop") : Optional.empty());
        }
    }

    void stopBoth() throws IOException {
        stop(RingService.PACEMAKER);
        stop(RingService.COROSYNC);
    }

    private void keepStarted(RingService service) throws IOException {
        if (!services.isUp(service)) {
            if (starts.merge(service, 1, Integer::sum) > MAX_STARTS) {
                throw new UnusableException(service + " does not stay up. " + services.lastWords(service));
            }
            Log.info("Starting " + service + ".");
            services.start(service);
        }
    }

    /** {@code look} says what is still awaited. */
    private void await(IOSupplier<Optional<String>> look) throws IOException {
        Deadline deadline = Deadline.in(TIMEOUT);
        for (Optional<String> awaited = look.get(); awaited.isPresent(); awaited = look.get()) {
            Threads.pause(PAUSE);
            if (deadline.passed() || !wanted.getAsBoolean()) {
                throw new IOException("Still waiting for " + awaited.get() + ".");
            }
        }
    }
}
