package dev.holdfast.server.log;

import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.event.OperationEvent.StepStarted;
import dev.holdfast.commands.event.OrderEvent.OrderIssued;
import dev.holdfast.sagas.Sagas;
import jakarta.inject.Singleton;
import java.time.Duration;

/** The source of each processor, and which events it hurries for. */
@Singleton
public final class LogSources {
    private static final Duration MOMENT = Duration.ofMillis(25);
    private static final Duration WHILE = Duration.ofMillis(100);

    private final LogSource views;
    private final LogSource orders;
    private final LogSource sagas;
    private final LogSource kafka;

    LogSources(EventLog log, Tail tail) {
        views = new LogSource(log, tail, MOMENT, logged -> logged.event() instanceof OperationEnded);
        orders = new LogSource(log, tail, MOMENT, logged -> logged.event() instanceof OrderIssued);
        sagas = new LogSource(log, tail, WHILE, LogSources::mayLeadToACommand);
        kafka = new LogSource(log, tail, WHILE, logged -> false);
    }

    public LogSource views() {
        return views;
    }

    public LogSource orders() {
        return orders;
    }

    public LogSource sagas() {
        return sagas;
    }

    public LogSource kafka() {
        return kafka;
    }

    /** Whether a saga, or a release, does anything about it. */
    public static boolean concernsSagas(Logged logged) {
        return Sagas.mayConcernOne(logged.event())
                || Sagas.relay(logged.event(), logged.aggregateId()).isPresent();
    }

    private static boolean mayLeadToACommand(Logged logged) {
        return concernsSagas(logged)
                && !(logged.event() instanceof StepStarted || logged.event() instanceof OperationEnded);
    }
}
