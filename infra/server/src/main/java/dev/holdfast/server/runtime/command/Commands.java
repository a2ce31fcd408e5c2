package dev.holdfast.server.runtime.command;

import dev.holdfast.aggregates.axon.RuleAggregate;
import dev.holdfast.aggregates.decision.Request;
import dev.holdfast.commands.Command;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.sagas.Sagas;
import dev.holdfast.server.log.Lineage;
import dev.holdfast.server.log.Turn;
import dev.holdfast.server.log.Turns;
import dev.holdfast.server.support.SharedRun;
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

/** Sends commands. Those that arrive while a {@link Turn} is under way share the next, and so its commit. */
@Singleton
public final class Commands {
    private static final int ATTEMPTS = 10;
    private static final Set<String> LOST_RACE = Set.of("40P01", "23505");

    private final Lineage lineage;
    private final CommandBus bus = SimpleCommandBus.builder().build();
    private final Turns turns;
    private final Ids ids;
    private final SharedRun<Job<?>, Boolean> groups = new SharedRun<>(this::runGroup);

    @SuppressWarnings("deprecation") // Commands carry no Axon annotation, so only a resolver can name their aggregate.
    Commands(Lineage lineage, Turns turns, Ids ids) {
        this.lineage = lineage;

        this.turns = turns;
        this.ids = ids;
        AggregateAnnotationCommandHandler.<RuleAggregate>builder()
                .aggregateType(RuleAggregate.class)
                .repository(new BatchRepository(turns))
                .commandTargetResolver(message ->
                        new VersionedAggregateIdentifier(((Command) message.getPayload()).aggregateId(), null))
                .build()
                .subscribe(bus);
    }

    public Reply send(Command command, Origin origin) {
        return send(command, origin, null);
    }

    /** In the caller's turn, if it has one. */
    public Reply send(Command command, Origin origin, @Nullable String note) {
        if (turns.current().isPresent()) {
            return dispatch(command, origin, note);
        }
        return lineage.objection()
                .<Reply>map(Reply.Refused::new)
                .orElseGet(() -> together(() -> dispatch(command, origin, note)));
    }

    /** Like {@link #send}, but a refusal is thrown, and so undoes whatever else was done {@link #atomically} or {@link #together}. */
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

    /** Runs the work in a turn of its own. Nothing else is decided meanwhile, so it must not wait for anything. */
    public <T> T atomically(Supplier<T> work) {
        requireNoObjection();
        return inTurn(turn -> work.get());
    }

    /**
     * Like {@link #atomically}, but in a turn that others share, and perhaps on the thread of one of them. A refusal takes back only
     * events, so the work must change no table before its last command.
     */
    public <T> T together(Supplier<T> work) {
        requireNoObjection();
        Job<T> job = new Job<>(work);
        groups.get(job);
        return job.outcome.get();
    }

    private void requireNoObjection() {
        lineage.objection().ifPresent(refusal -> {
            throw refusal.exception();
        });
    }

    /** A fault that is one job's own fails no other. */
    private boolean runGroup(List<Job<?>> jobs) {
        try {
            inTurn(turn -> {
                jobs.forEach(job -> job.run(turn));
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

    private <T> T inTurn(Function<Turn, T> work) {
        for (int attempt = 1; ; attempt++) {
            try {
                return turns.take(work);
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
        private final Supplier<T> work;
        private Supplier<T> outcome = () -> {
            throw new IllegalStateException("It has not run");
        };

        Job(Supplier<T> work) {
            this.work = work;
        }

        void run(Turn turn) {
            try {
                T result = turn.attempt(work);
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
