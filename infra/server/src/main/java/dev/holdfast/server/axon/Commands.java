package dev.holdfast.server.axon;

import dev.holdfast.aggregates.Request;
import dev.holdfast.aggregates.axon.Aggregates;
import dev.holdfast.aggregates.axon.RuleAggregate;
import dev.holdfast.commands.Command;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.server.recovery.Lineage;
import dev.holdfast.server.support.Sql;
import dev.holdfast.server.support.Transactions;
import jakarta.inject.Singleton;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.axonframework.commandhandling.CommandResultMessage;
import org.axonframework.commandhandling.GenericCommandMessage;
import org.axonframework.messaging.GenericMessage;
import org.axonframework.messaging.MetaData;
import org.axonframework.messaging.ResultMessage;
import org.axonframework.messaging.unitofwork.CurrentUnitOfWork;
import org.axonframework.messaging.unitofwork.DefaultUnitOfWork;
import org.axonframework.messaging.unitofwork.UnitOfWork;
import org.axonframework.modelling.command.ConcurrencyException;
import org.jspecify.annotations.Nullable;

/** Sends commands, on the caller's thread and in the caller's unit of work if there is one. */
@Singleton
public final class Commands {
    private static final int ATTEMPTS = 10;
    private static final String DEADLOCK = "40P01";
    /** The first half of the key of an aggregate's advisory lock. */
    private static final int AGGREGATE_LOCKS = 0x41676772;

    private final Lineage lineage;
    private final Axon axon;
    private final Transactions transactions;
    private final Ids ids;
    private final Sql sql;

    Commands(Lineage lineage, Axon axon, Transactions transactions, Ids ids, Sql sql) {
        this.sql = sql;
        this.lineage = lineage;
        this.axon = axon;
        this.transactions = transactions;
        this.ids = ids;
    }

    public Reply send(Command command, Origin origin) {
        return send(command, origin, null);
    }

    public Reply send(Command command, Origin origin, @Nullable String note) {
        if (!CurrentUnitOfWork.isStarted()) {
            return lineage.objection()
                    .<Reply>map(Reply.Refused::new)
                    .orElseGet(() -> atomically(() -> dispatch(command, origin, note)));
        }
        // Only a processor's unit of work has a message.
        boolean fromSaga = CurrentUnitOfWork.get().root().getMessage() != null;
        return fromSaga && lineage.sagasRest() ? new Reply.Noted() : dispatch(command, origin, note);
    }

    /** Like {@link #send}, but a refusal is thrown, and so undoes whatever else was done {@link #atomically}. */
    public Reply require(Command command, Origin origin, @Nullable String note) {
        Reply reply = send(command, origin, note);
        if (reply instanceof Reply.Refused refused) {
            throw refused.refusal().exception();
        }
        return reply;
    }

    /** Runs the work in one transaction, holding its aggregates' locks until the commit. It is run again if it lost a race for them. */
    public <T> T atomically(Supplier<T> work) {
        lineage.objection().ifPresent(refusal -> {
            throw refusal.exception();
        });
        for (int attempt = 1; ; attempt++) {
            UnitOfWork<?> unit = DefaultUnitOfWork.startAndGet(null);
            unit.attachTransaction(transactions);
            ResultMessage<T> result = unit.executeWithResult(work::get);
            if (!(result.isExceptional() && lostRace(result.exceptionResult())) || attempt == ATTEMPTS) {
                return payloadOf(result);
            }
        }
    }

    private static boolean lostRace(Throwable failure) {
        return failure instanceof ConcurrencyException
                || (failure.getCause() instanceof SQLException cause && DEADLOCK.equals(cause.getSQLState()));
    }

    private Reply dispatch(Command command, Origin origin, @Nullable String note) {
        // Axon's locks hold within one server. Without this one, a saga would lose its whole batch, and back off,
        // whenever
        // another server appended first, and a decision that appends nothing could be made on a state that is past.
        sql.query(
                "select pg_advisory_xact_lock(?, ?)",
                row -> true,
                AGGREGATE_LOCKS,
                command.aggregateId().hashCode());
        MetaData metadata = MetaData.with(RuleAggregate.REQUEST, new Request(origin, note, ids));
        CompletableFuture<CommandResultMessage<? extends Reply>> result = new CompletableFuture<>();
        axon.commandBus()
                .<Command, Reply>dispatch(
                        new GenericCommandMessage<>(
                                new GenericMessage<>(command, metadata), Aggregates.commandName(command)),
                        (message, answer) -> result.complete(answer));
        return payloadOf(result.join());
    }

    private static <T> T payloadOf(ResultMessage<T> result) {
        if (result.isExceptional()) {
            Throwable failure = result.exceptionResult();
            throw failure instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(failure);
        }
        return result.getPayload();
    }
}
