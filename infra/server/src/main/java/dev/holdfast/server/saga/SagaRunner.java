package dev.holdfast.server.saga;

import dev.holdfast.commands.Command;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.volume.VolumeCommand.GiveUp;
import dev.holdfast.projections.membership.ClusterSummary;
import dev.holdfast.projections.store.Views;
import dev.holdfast.sagas.Reaction;
import dev.holdfast.sagas.Releases;
import dev.holdfast.sagas.Run;
import dev.holdfast.sagas.axon.SagaRuntime;
import dev.holdfast.server.axon.Commands;
import dev.holdfast.server.boot.Launch;
import dev.holdfast.server.log.EventLog;
import dev.holdfast.server.support.Sql;
import dev.holdfast.server.trace.OperationLog;
import dev.holdfast.server.view.ViewReader;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.axonframework.messaging.unitofwork.CurrentUnitOfWork;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Carries out what sagas decide, in the transaction that advances their processor's token, so a crash neither loses a
 * step nor repeats one. An event that keeps failing parks its own operation, and the others go on.
 */
@Singleton
public final class SagaRunner implements SagaRuntime {
    private static final Logger LOG = Logger.getLogger(SagaRunner.class);
    private static final int ATTEMPTS = 3;

    private record Trouble(int attempts, String error) {}

    private final Commands commands;
    private final Deadlines deadlines;
    private final ViewReader views;
    private final ParkedEvents parked;
    private final EventLog log;
    private final Launch launch;
    private final Map<EventId, Trouble> troubles = new ConcurrentHashMap<>();

    SagaRunner(
            Commands commands,
            Deadlines deadlines,
            ViewReader views,
            ParkedEvents parked,
            EventLog log,
            Launch launch) {
        this.commands = commands;
        this.deadlines = deadlines;
        this.views = views;
        this.parked = parked;
        this.log = log;
        this.launch = launch;
    }

    @Override
    public void react(Run run, Recorded recorded) {
        guard(recorded, run, () -> carryOut(run, recorded));
    }

    @Override
    public void send(Command command, Recorded cause) {
        guard(cause, null, () -> commands.send(command, cause.origin().following(cause.id())));
    }

    /** A start is when a fault is most likely to have been mended. Should this meet the processor head on, the database sees the deadlock and one of them fails. */
    public void retryParked() {
        for (ParkedEvents.Parked each : parked.all()) {
            Logged logged = log.find(each.eventId()).orElseThrow().decode();
            Recorded recorded = logged.recorded();
            try {
                commands.atomically(() -> {
                    if (parked.release(each.eventId()) == 0) {
                        return false; // Another server has started too, and was quicker.
                    }
                    Releases.after(logged.event(), logged.aggregateId())
                            .ifPresent(command ->
                                    commands.send(command, recorded.origin().following(recorded.id())));
                    Optional.ofNullable(each.run()).ifPresent(run -> carryOut(run, recorded));
                    return true;
                });
            } catch (RuntimeException e) {
                OperationLog.about(
                        recorded.origin().operationId(),
                        () -> LOG.errorf(e, "Event %s still fails, and stays parked", each.eventId()));
            }
        }
    }

    private void carryOut(Run run, Recorded recorded) {
        Origin origin = recorded.origin().following(recorded.id());
        Settings settings =
                views.peek(Views::cluster).map(ClusterSummary::settings).orElse(launch.firstSettings());
        run.react(recorded.event(), settings).carryOut(run, new Reaction.Effects() {
            @Override
            public Reply send(Command command) {
                return commands.send(command, origin);
            }

            @Override
            public void schedule(Duration after, GiveUp giveUp) {
                deadlines.schedule(after, giveUp, origin);
            }
        });
    }

    /** A failure rolls the whole batch back, so the event can only be parked on a later pass. */
    private void guard(Recorded recorded, @Nullable Run run, Runnable work) {
        Trouble trouble = troubles.get(recorded.id());
        if (trouble != null) {
            CurrentUnitOfWork.get().afterCommit(unit -> troubles.remove(recorded.id()));
        }
        if (trouble != null && trouble.attempts() >= ATTEMPTS) {
            OperationLog.about(
                    recorded.origin().operationId(),
                    () -> LOG.errorf(
                            "Parking event %s of operation %s: %s",
                            recorded.id(), recorded.origin().operationId(), trouble.error()));
            parked.park(recorded, run, trouble.error());
            return;
        }
        try {
            work.run();
        } catch (RuntimeException e) {
            if (!Sql.isPassing(e)) {
                troubles.put(recorded.id(), new Trouble(trouble == null ? 1 : trouble.attempts() + 1, e.toString()));
            }
            throw e;
        }
    }
}
