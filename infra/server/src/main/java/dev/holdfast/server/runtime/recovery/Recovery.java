package dev.holdfast.server.runtime.recovery;

import static java.util.Objects.requireNonNull;

import dev.holdfast.api.recovery.RecoveryPlan;
import dev.holdfast.commands.Command;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.recovery.HistorySource;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.projections.store.Views;
import dev.holdfast.sagas.recovery.HistoryState;
import dev.holdfast.sagas.recovery.NodeRecords;
import dev.holdfast.sagas.recovery.RecoveryCommands;
import dev.holdfast.sagas.recovery.RecoveryDecision;
import dev.holdfast.server.log.RecoveryState;
import dev.holdfast.server.log.Sequencer;
import dev.holdfast.server.peers.Peers;
import dev.holdfast.server.runtime.command.CommandSender;
import dev.holdfast.server.runtime.processor.ProcessorLags;
import dev.holdfast.server.runtime.token.RevokedTokens;
import dev.holdfast.server.support.Sql;
import dev.holdfast.server.views.ViewReader;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Plans a recovery, and carries out the plan that a user has confirmed:
 *
 * <ol>
 *   <li>survey the nodes, fold the history, and require the same plan as was shown;
 *   <li>copy the history into the database, if that is empty, and start the control plane on it;
 *   <li>wait until the sagas and the views have passed its end;
 *   <li>adopt the nodes, the names and the volumes;
 *   <li>record the recovery, which raises the generation and ends the hold.
 * </ol>
 */
@Singleton
public final class Recovery {
    /** What a plan is made from. */
    public record Choice(
            @Nullable HistorySource from, @Nullable String topic, Set<NodeName> without) {}

    private record Planned(RecoveryDecision decision, RecoveryPlan shown, HistorySources.Source source) {}

    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    private final RecoveryState recoveryState;
    private final NodeLogCheck logCheck;
    private final LastEventFile lastEvent;
    private final NodeSurveys surveys;
    private final HistorySources sources;
    private final CommandSender commands;
    private final Sequencer sequencer;
    private final ProcessorLags lags;
    private final ViewReader views;
    private final Sql sql;
    private final Peers peers;
    private final RevokedTokens revokedTokens;
    private final AtomicReference<Runnable> start = new AtomicReference<>(() -> {});

    Recovery(
            RecoveryState recoveryState,
            NodeLogCheck logCheck,
            LastEventFile lastEvent,
            NodeSurveys surveys,
            HistorySources sources,
            CommandSender commands,
            Sequencer sequencer,
            ProcessorLags lags,
            ViewReader views,
            Sql sql,
            Peers peers,
            RevokedTokens revokedTokens) {
        this.revokedTokens = revokedTokens;
        this.peers = peers;
        this.recoveryState = recoveryState;
        this.logCheck = logCheck;
        this.lastEvent = lastEvent;
        this.surveys = surveys;
        this.sources = sources;
        this.commands = commands;
        this.sequencer = sequencer;
        this.lags = lags;
        this.views = views;
        this.sql = sql;
    }

    /** Runs {@code controlPlane} now, or else once a recovery has given the empty database a history. */
    public synchronized void startWhenPossible(Runnable controlPlane) {
        lastEvent.check();
        if (recoveryState.isHeld() && recoveryState.cluster().isEmpty()) {
            start.set(controlPlane);
        } else {
            controlPlane.run();
        }
    }

    /** Takes over a hold that another server has set, and the end of one that it has lifted. */
    public void follow() {
        Optional<RecoveryState.Latest> before = recoveryState.latest();
        recoveryState.refresh();
        if (!recoveryState.latest().equals(before)) {
            logCheck.forget();
        }
        if (!recoveryState.isHeld() && recoveryState.cluster().isPresent()) {
            startIfDeferred();
        }
    }

    private void startIfDeferred() {
        start.getAndSet(() -> {}).run();
    }

    public synchronized RecoveryPlan plan(Choice choice) {
        return planned(choice).shown();
    }

    /** A repeat returns the first operation. {@code check} may refuse the cluster. */
    public synchronized OperationId confirm(
            Choice choice,
            String planId,
            boolean acceptLoss,
            Consumer<ClusterId> check,
            Origin origin,
            @Nullable String note) {
        Optional<RecoveryState.Latest> done =
                recoveryState.latest().filter(latest -> latest.event().planId().equals(planId));
        if (done.isPresent()) {
            return done.get().operation();
        }
        Planned planned = planned(choice);
        RecoveryPlan plan = planned.shown();
        require(plan, planId, acceptLoss);
        check.accept(requireNonNull(plan.clusterId()));
        boolean wasRunning = !recoveryState.isHeld();
        recoveryState.hold(requireNonNull(plan.reason()), recoveryState.generation());
        if (plan.from() != HistorySource.LOG) {
            sources.restore(planned.source());
            recoveryState.load();
            startIfDeferred();
        }
        awaitReaders();
        // What ran until the hold may have moved a volume on, and the log is right about that.
        Planned last = wasRunning ? planned(choice) : planned;
        require(last.shown(), last.shown().id(), acceptLoss);
        OperationId operation =
                recoveryState.recover(() -> adopt(new RecoveryCommands(last.decision()), plan, origin, note));
        logCheck.forget();
        revokedTokens.logRevokedAgain();
        lastEvent.save();
        sources.tidy();
        return operation;
    }

    private Planned planned(Choice choice) {
        HistorySource from = Objects.requireNonNullElse(
                choice.from(), recoveryState.cluster().isPresent() ? HistorySource.LOG : HistorySource.DISKS);
        String reason = logCheck.reason().orElse(null);
        if (reason == null && from == HistorySource.LOG) {
            RecoveryPlan nothing = new RecoveryPlan(
                    "none",
                    null,
                    recoveryState.cluster().orElse(null),
                    from,
                    sequencer.catchUp(),
                    recoveryState.generation(),
                    List.of(),
                    List.of(),
                    null,
                    List.of(),
                    false);
            return new Planned(
                    RecoveryDecision.of(new HistoryState(Set.of()), List.of(), Set.of(), 1, Instant.now()),
                    nothing,
                    each -> 1);
        }
        if (!peers.isAlone()) {
            throw RefusalCode.RECOVERY_BLOCKED.exception(
                    peers.instances().size() + " servers are running, and a recovery has to hear every node at one.",
                    "Stop all servers but one, recover, and start the others again.");
        }
        List<NodeRecords> reports = surveys.take();
        Optional<ClusterId> cluster = lastEvent
                .cluster()
                .or(() -> reports.stream().map(NodeRecords::clusterId).findFirst());
        HistorySources.Source source = sources.open(from, choice.topic(), cluster);
        HistoryState history =
                new HistoryState(reports.stream().flatMap(NodeRecords::eventIds).collect(Collectors.toSet()));
        sequencer.catchUp();
        int seen = Math.max(
                source.read(entry -> history.add(entry.decode())),
                recoveryState.held().map(RecoveryState.Hold::generation).orElse(1));
        RecoveryDecision decision = RecoveryDecision.of(history, reports, choice.without(), seen, Instant.now());
        return new Planned(decision, RecoveryPlans.of(decision, reason, from), source);
    }

    private static void require(RecoveryPlan plan, String planId, boolean acceptLoss) {
        String again = "Look at the plan again with 'holdfast recover'.";
        if (plan.reason() == null) {
            throw RefusalCode.RECOVERY_BLOCKED.exception(
                    "No recovery is pending.", "If the database was restored, start the server with --recover.");
        } else if (!plan.obstacles().isEmpty()) {
            throw RefusalCode.RECOVERY_BLOCKED.exception(String.join(" ", plan.obstacles()), again);
        } else if (!plan.id().equals(planId)) {
            throw RefusalCode.PRECONDITION_FAILED.exception(
                    "The plan is now " + plan.id() + ", not " + Refusal.quote(planId) + ".", again);
        } else if (plan.needsAcceptLoss() && !acceptLoss) {
            String volumes = plan.volumes().stream()
                    .filter(volume -> !volume.unheard().isEmpty())
                    .map(volume -> volume.name().value())
                    .collect(Collectors.joining(", "));
            throw RefusalCode.LOSS_NOT_ACCEPTED.exception(
                    "A node that has not reported may hold newer data of: " + volumes + ".",
                    "Bring it back, or repeat this with acceptLoss.");
        }
    }

    private OperationId adopt(RecoveryCommands steps, RecoveryPlan plan, Origin origin, @Nullable String note) {
        long end = sequencer.catchUp();
        for (Command command : steps.preparations()) {
            commands.inOwnBatch(() -> commands.require(command, origin, note));
        }
        Reply reply = commands.inOwnBatch(() -> {
            sql.update("delete from parked_events");
            recoveryState.release();
            steps.decision()
                    .membership()
                    .outline()
                    .removed()
                    .forEach(node -> sql.update("update credentials set role = 'removed' where id = ?", node));
            return commands.require(steps.conclusion(plan.from(), end, plan.id()), origin, note);
        });
        views.read(Views::position);
        return ((Reply.Accepted) reply).operationId();
    }

    /** For as long as they get on, which after a long history may be minutes. */
    private void awaitReaders() {
        long end = sequencer.catchUp();
        long deadline = 0;
        for (long reached = -1;
                reached < end;
                LockSupport.parkNanos(Duration.ofMillis(50).toNanos())) {
            long now = lags.slowestOf(Set.of("sagas", "views"));
            if (now > reached) {
                deadline = System.nanoTime() + TIMEOUT.toNanos();
            } else if (System.nanoTime() - deadline > 0) {
                throw RefusalCode.UNAVAILABLE.exception(
                        "The sagas or the views are stuck at position " + now + " of " + end + ".",
                        "See the server's log, and run 'holdfast recover' again.");
            }
            reached = now;
        }
    }
}
