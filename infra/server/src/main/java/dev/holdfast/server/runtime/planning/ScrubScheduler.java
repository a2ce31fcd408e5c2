package dev.holdfast.server.runtime.planning;

import dev.holdfast.commands.VolumeCommand.StartScrub;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.host.process.Deadline;
import dev.holdfast.sagas.scrub.ScrubPlanner;
import dev.holdfast.server.peers.Peers;
import dev.holdfast.server.runtime.command.CommandSender;
import dev.holdfast.server.views.ViewReader;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jboss.logging.Logger;

/** Starts the scrubs that the {@link ScrubPlanner} finds to be due. */
@Singleton
public final class ScrubScheduler {
    /** Each look reads every volume. */
    public static final Duration INTERVAL = Duration.ofSeconds(30);

    private static final Logger LOG = Logger.getLogger(ScrubScheduler.class);

    private final ViewReader views;
    private final CommandSender commands;
    private final Peers peers;
    /** After an upgrade or an outage, repairs and clients come first. */
    private final Deadline settled = Deadline.in(Duration.ofMinutes(15));

    ScrubScheduler(ViewReader views, CommandSender commands, Peers peers) {
        this.views = views;
        this.commands = commands;
        this.peers = peers;
    }

    public void run() {
        if (!peers.leads() || !settled.passed()) {
            return;
        }
        List<StartScrub> due = views.read(current -> current.cluster()
                .map(cluster -> ScrubPlanner.plan(Instant.now(), cluster, current.nodes(), current.volumes()))
                .orElse(List.of()));
        for (StartScrub scrub : due) {
            try {
                commands.require(scrub, Origin.of(Actor.HOLDFAST), "A scrub is due.");
            } catch (RefusedException e) {
                LOG.debugf("%s has to wait: %s", scrub, e.getMessage());
            }
        }
    }
}
