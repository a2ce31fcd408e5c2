package dev.holdfast.server.runtime.command;

import dev.holdfast.aggregates.axon.RuleAggregate;
import dev.holdfast.aggregates.decision.Request;
import dev.holdfast.commands.Command;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.sagas.Sagas;
import dev.holdfast.server.log.AppendBatch;
import dev.holdfast.server.log.Appender;
import dev.holdfast.server.log.RecoveryState;
import dev.holdfast.server.support.CallBatcher;
import dev.holdfast.server.support.Sql;
import dev.holdfast.server.support.Transactions;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.axonframework.commandhandling.CommandBus;
import org.axonframework.commandhandling.CommandResultMessage;
import org.axonframework.commandhandling.GenericCommandMessage;
import org.axonframework.commandhandling.SimpleCommandBus;
import org.axonframework.messaging.GenericMessage;
import org.axonframework.messaging.MetaData;
import org.axonframework.modelling.command.AggregateAnnotationCommandHandler;
import org.axonframework.modelling.command.VersionedAggregateIdentifier;
import org.jspecify.annotations.Nullable;

/** Sends commands. Those that arrive while an {@link AppendBatch} is under way share the next, and so its commit. */
@Singleton
public final class CommandSender {
    private static final int ATTEMPTS = 10;
    private static final Set<String> LOST_RACE = Set.of("40P01", "23505");

    private final RecoveryState recoveryState;
    private final CommandBus bus = SimpleCommandBus.builder().build();
    private final Appender appender;
    private final Ids ids;
    private final CallBatcher<Job<?>, Boolean> groups = new CallBatcher<>(this::runGroup);

    @SuppressWarnings("deprecation") // Commands carry no Axon annotation, so only a resolver can name their aggregate.
    CommandSender(RecoveryState recoveryState, Appender appender, Ids ids) {
        this.recoveryState = recoveryState;
        this.appender = appender;
        this.ids = ids;
        AggregateAnnotationCommandHandler.<RuleAggregate>builder()
                .aggregateType(RuleAggregate.class)
                .repository(new BatchRepository(appender))
                .commandTargetResolver(message ->
                        new VersionedAggregateIdentifier(((Command) message.getPayload()).aggregateId(), null))
                .build()
                .subscribe(bus);
    }

    public Reply send(Command command, Origin origin) {
        return send(command, origin, null);
    }

    /** In the caller's batch, if it has one. */
    public Reply send(Command command, Origin origin, @Nullable String note) {
        if (appender.current().isPresent()) {
            return dispatch(command, origin, note);
        }
        return recoveryState
                .objection()
                .<Reply>map(Reply.Refused::new)
                .orElseGet(() -> inSharedBatch(() -> dispatch(command, origin, note)));
    }

    /** Like {@link #send}, but a refusal is thrown, and so undoes whatever else was done {@link #inOwnBatch} or {@link #inSharedBatch}. */
    public Reply require(Command command, Origin origin, @Nullable String note) {
        Reply reply = send(command, origin, note);
        if (reply instanceof Reply.Refused refused) {
            throw refused.refusal().exception();
        }
        return reply;
    }

    /** Like {@link #require} for each in order. Returns the last reply. */
    public Reply requireAll(List<Command> commands, Origin origin, @Nullable String note) {
        Reply reply = new Reply.Noted();
        for (Command command : commands) {
            reply = require(command, origin, note);
        }
        return reply;
    }

    /** Makes the decisions in a batch of its own. Nothing else is decided meanwhile, so they must not wait for anything. */
    public <T> T inOwnBatch(Supplier<T> decisions) {
        requireNoObjection();
        return inBatch(batch -> decisions.get());
    }

    /**
     * Like {@link #inOwnBatch}, but in a batch that others share, and perhaps on the thread of one of them. A refusal takes back only
     * events, so no table may change before the last command.
     */
    public <T> T inSharedBatch(Supplier<T> decisions) {
        requireNoObjection();
        Job<T> job = new Job<>(decisions);
        groups.get(job);
        return job.outcome.get();
    }

    private void requireNoObjection() {
        recoveryState.objection().ifPresent(refusal -> {
            throw refusal.exception();
        });
    }

    /** A fault that is one job's own fails no other. */
    private boolean runGroup(List<Job<?>> jobs) {
        try {
            inBatch(batch -> {
                jobs.forEach(job -> job.run(batch));
                return true;
            });
        } catch (RuntimeException e) {
            if (jobs.size() == 1 || Sql.isPassing(e) || e instanceof Transactions.InDoubt) {
                jobs.forEach(job -> job.fail(e));
            } else {
                jobs.forEach(job -> runGroup(List.of(job)));
            }
        }
        return true;
    }

    private <T> T inBatch(Function<AppendBatch, T> decisions) {
        for (int attempt = 1; ; attempt++) {
            try {
                return appender.take(decisions);
            } catch (Sql.Failure e) {
                if (attempt == ATTEMPTS || !LOST_RACE.contains(e.state())) {
                    throw e;
                }
            }
        }
    }

    private Reply dispatch(Command command, Origin origin, @Nullable String note) {
        MetaData metadata = MetaData.with(RuleAggregate.REQUEST, new Request(origin, note, ids, Sagas.FLOWS));
        CompletableFuture<CommandResultMessage<? extends Reply>> answer = new CompletableFuture<>();
        bus.<Command, Reply>dispatch(
                new GenericCommandMessage<>(
                        new GenericMessage<>(command, metadata), RuleAggregate.commandName(command)),
                (message, result) -> answer.complete(result));
        CommandResultMessage<? extends Reply> result = answer.join();
        if (result.isExceptional()) {
            Throwable failure = result.exceptionResult();
            throw failure instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(failure);
        }
        return result.getPayload();
    }

    private static final class Job<T> {
        private final Supplier<T> decisions;
        private Supplier<T> outcome = () -> {
            throw new IllegalStateException("It has not run");
        };

        Job(Supplier<T> decisions) {
            this.decisions = decisions;
        }

        void run(AppendBatch batch) {
            try {
                T result = batch.attempt(decisions);
                outcome = () -> result;
            } catch (RefusedException e) {
                fail(e);
            }
        }

        void fail(RuntimeException failure) {
            outcome = () -> {
                throw failure;
            };
        }
    }
}
