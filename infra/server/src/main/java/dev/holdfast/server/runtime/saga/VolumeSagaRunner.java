package dev.holdfast.server.runtime.saga;

import dev.holdfast.commands.Command;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.VolumeCommand.GiveUp;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.projections.membership.ClusterSummary;
import dev.holdfast.sagas.SagaState;
import dev.holdfast.sagas.Sagas;
import dev.holdfast.sagas.axon.SagaRuntime;
import dev.holdfast.sagas.flow.Reaction;
import dev.holdfast.server.log.Appender;
import dev.holdfast.server.log.EventLog;
import dev.holdfast.server.log.PositionedMessage;
import dev.holdfast.server.log.ProcessorBatch;
import dev.holdfast.server.log.RecoveryState;
import dev.holdfast.server.runtime.command.CommandSender;
import dev.holdfast.server.settings.LaunchSettings;
import dev.holdfast.server.support.Sql;
import dev.holdfast.server.views.ViewReader;
import dev.holdfast.server.views.trace.OperationLog;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.axonframework.eventhandling.EventHandler;
import org.axonframework.messaging.MetaData;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Carries out what sagas decide, in the transaction that advances their processor's token, so a crash neither loses a
 * step nor repeats one. A batch's commands are sent at its very end, so that it locks the log's end only briefly.
 * An event that keeps failing parks its own operation, and the others go on.
 */
@Singleton
public final class VolumeSagaRunner implements SagaRuntime {
    private static final Logger LOG = Logger.getLogger(VolumeSagaRunner.class);
    private static final int ATTEMPTS = 3;

    private record Trouble(int attempts, String error) {}

    private final CommandSender commands;
    private final Appender appender;
    private final RecoveryState recoveryState;
    private final Deadlines deadlines;
    private final ViewReader views;
    private final LaunchSettings launch;
    private final ParkedEvents parked;
    private final EventLog log;

    private final Map<EventId, Trouble> troubles = new ConcurrentHashMap<>();

    VolumeSagaRunner(
            CommandSender commands,
            Appender appender,
            RecoveryState recoveryState,
            Deadlines deadlines,
            ViewReader views,
            ParkedEvents parked,
            EventLog log,
            LaunchSettings launch) {
        this.commands = commands;
        this.appender = appender;
        this.recoveryState = recoveryState;
        this.deadlines = deadlines;
        this.views = views;
        this.launch = launch;
        this.parked = parked;
        this.log = log;
    }

    @Override
    public void react(SagaState run, Recorded recorded) {
        Agenda agenda = agenda();
        guard(recorded, run, () -> {
            Reaction reaction = run.react(recorded.event(), settings());
            Runnable step = () -> carryOut(reaction, run, recorded, agenda.planned);
            if (reaction instanceof Reaction.Proceed) {
                agenda.steps.add(() -> watch(recorded, step));
            } else {
                step.run();
            }
        });
    }

    @Override
    public void end(SagaState run) {
        agenda().ended.add(run.operationId());
    }

    /** Sends what a volume's event means for another aggregate, in log order with the sagas' own commands. */
    @EventHandler
    void relay(Event event, MetaData metadata) {
        Logged logged = PositionedMessage.logged(metadata);
        Recorded cause = logged.recorded();
        Sagas.relay(event, logged.aggregateId())
                .ifPresent(command -> guard(
                        cause,
                        null,
                        () -> agenda().steps
                                .add(() -> watch(
                                        cause,
                                        () -> commands.send(
                                                command, cause.origin().following(cause.id()))))));
    }

    /** A start is when a fault is most likely to have been mended. */
    public void retryParked() {
        for (ParkedEvents.Parked each : parked.all()) {
            Logged logged = log.find(each.eventId()).orElseThrow().decode();
            Recorded recorded = logged.recorded();
            try {
                Settings now = settings();
                commands.inOwnBatch(() -> {
                    if (parked.release(each.eventId()) == 0) {
                        return false; // Another server has started too, and was quicker.
                    }
                    Sagas.relay(logged.event(), logged.aggregateId())
                            .ifPresent(command ->
                                    commands.send(command, recorded.origin().following(recorded.id())));
                    List<Deadlines.Planned> planned = new ArrayList<>();
                    Optional.ofNullable(each.run())
                            .ifPresent(run -> carryOut(run.react(recorded.event(), now), run, recorded, planned));
                    deadlines.change(planned, Set.of());
                    return true;
                });
            } catch (RuntimeException e) {
                OperationLog.about(
                        recorded.origin().operationId(),
                        () -> LOG.errorf(e, "Event %s still fails, and stays parked", each.eventId()));
            }
        }
    }

    private void carryOut(Reaction reaction, SagaState run, Recorded recorded, List<Deadlines.Planned> planned) {
        Origin origin = recorded.origin().following(recorded.id());
        reaction.carryOut(run.volumeId(), run.operationId(), new Reaction.Effects() {
            @Override
            public Reply send(Command command) {
                return commands.send(command, origin);
            }

            @Override
            public void schedule(Duration after, GiveUp giveUp) {
                planned.add(new Deadlines.Planned(after, new Deadlines.Due(giveUp, origin)));
            }
        });
    }

    private Settings settings() {
        return views.peekCluster().map(ClusterSummary::settings).orElse(launch.firstSettings());
    }

    private Agenda agenda() {
        return ProcessorBatch.keep("agenda", batch -> {
            Agenda agenda = new Agenda();
            ProcessorBatch.last(() -> {
                deadlines.change(agenda.planned, agenda.ended);
                if (!agenda.steps.isEmpty() && !recoveryState.sagasRest()) {
                    appender.takeFor(batch, () -> agenda.steps.forEach(Runnable::run));
                }
            });
            return agenda;
        });
    }

    /** A failure rolls the whole batch back, so the event can only be parked on a later pass. */
    private void guard(Recorded recorded, @Nullable SagaState run, Runnable step) {
        Trouble trouble = troubles.get(recorded.id());
        if (trouble != null) {
            ProcessorBatch.afterCommit(() -> troubles.remove(recorded.id()));
        }
        if (trouble != null && trouble.attempts() >= ATTEMPTS) {
            OperationLog.about(
                    recorded.origin().operationId(),
                    () -> LOG.errorf(
                            "Parking event %s of operation %s: %s",
                            recorded.id(), recorded.origin().operationId(), trouble.error()));
            parked.park(recorded, run, trouble.error());
        } else {
            watch(recorded, step);
        }
    }

    private void watch(Recorded recorded, Runnable step) {
        try {
            step.run();
        } catch (RuntimeException e) {
            if (!Sql.isPassing(e)) {
                troubles.merge(
                        recorded.id(),
                        new Trouble(1, e.toString()),
                        (before, now) -> new Trouble(before.attempts() + 1, now.error()));
            }
            throw e;
        }
    }

    /** What a batch has left to do. */
    private static final class Agenda {
        final List<Runnable> steps = new ArrayList<>();
        final List<Deadlines.Planned> planned = new ArrayList<>();
        final Set<OperationId> ended = new HashSet<>();
    }
}
