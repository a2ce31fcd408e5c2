package dev.holdfast.server.views.trace;

import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.event.OperationEvent.OperationStarted;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.value.TypeNames;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.jboss.logging.Logger;
import org.jboss.logging.MDC;
import org.jspecify.annotations.Nullable;

/** Tells the server's log, and the traces, of each operation's start and end. */
@Singleton
public record OperationLog(Traces traces) {
    private static final Logger LOG = Logger.getLogger(OperationLog.class);
    /** Older events are a history that a recovery is reading in. */
    private static final Duration NEWS = Duration.ofHours(1);

    /** What {@code logging} writes carries the IDs of the operation and of its trace. */
    public static void about(@Nullable OperationId operation, Runnable logging) {
        if (operation != null) {
            MDC.put("operationId", operation.value());
            MDC.put("traceId", Traces.idOf(operation));
        }
        try {
            logging.run();
        } finally {
            MDC.remove("operationId");
            MDC.remove("traceId");
        }
    }

    /** Takes a start or an end that the views hold. */
    public void tell(Logged logged) {
        if (logged.time().isBefore(Instant.now().minus(NEWS))) {
            return;
        }
        String target = Objects.requireNonNullElse(logged.recorded().subject(), logged.aggregateId());
        if (logged.event() instanceof OperationStarted started) {
            about(
                    started.operationId(),
                    () -> LOG.infof(
                            "%s %s of %s: started by %s.",
                            started.operationId(),
                            TypeNames.spell(started.kind()),
                            target,
                            logged.recorded().origin().initiatedBy().value()));
        } else if (logged.event() instanceof OperationEnded ended) {
            Reason reason = ended.reason();
            about(
                    ended.operationId(),
                    () -> LOG.infof(
                            "%s %s of %s: %s.%s",
                            ended.operationId(),
                            TypeNames.spell(ended.kind()),
                            target,
                            TypeNames.spell(ended.state()),
                            reason == null ? "" : " " + reason.detail().replaceAll("\\p{Cc}", " ")));
            traces.send(ended.operationId());
        }
    }
}
