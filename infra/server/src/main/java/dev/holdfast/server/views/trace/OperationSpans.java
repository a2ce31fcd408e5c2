package dev.holdfast.server.views.trace;

import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.NodeOrderEvent;
import dev.holdfast.commands.event.NodeOrderEvent.NodeOrderAnswered;
import dev.holdfast.commands.event.NodeOrderEvent.NodeOrderIssued;
import dev.holdfast.commands.event.OperationEvent;
import dev.holdfast.commands.event.OperationEvent.StepStarted;
import dev.holdfast.commands.event.OrderEvent;
import dev.holdfast.commands.event.OrderEvent.OrderAnswered;
import dev.holdfast.commands.event.OrderEvent.OrderIssued;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.order.NodeOutcome;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.server.settings.ServerInstance;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.exporter.otlp.http.trace.OtlpHttpSpanExporter;
import io.opentelemetry.sdk.resources.Resource;
import io.opentelemetry.sdk.trace.IdGenerator;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.BatchSpanProcessor;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Turns an operation that has ended into spans: itself, its steps below it, and each step's orders below that. One thread records. */
final class OperationSpans {
    private static final int MOST_SPANS_WAITING = 16_384;

    private final SdkTracerProvider provider;
    private final Tracer tracer;
    private String traceId = "";

    OperationSpans(URI endpoint, ServerInstance instance) {
        provider = SdkTracerProvider.builder()
                .setResource(Resource.getDefault().toBuilder()
                        .put("service.name", "holdfast")
                        .put("service.instance.id", instance.name())
                        .build())
                .setIdGenerator(new IdGenerator() {
                    @Override
                    public String generateSpanId() {
                        return IdGenerator.random().generateSpanId();
                    }

                    @Override
                    public String generateTraceId() {
                        return traceId;
                    }
                })
                .addSpanProcessor(BatchSpanProcessor.builder(OtlpHttpSpanExporter.builder()
                                .setEndpoint(endpoint.toString())
                                .build())
                        .setScheduleDelay(Duration.ofSeconds(1))
                        .setMaxQueueSize(MOST_SPANS_WAITING)
                        .build())
                .build();
        tracer = provider.get("dev.holdfast");
    }

    void record(OperationView operation, List<Logged> events) {
        OperationView.Header header = operation.header();
        Instant end = Objects.requireNonNull(operation.endedAt());
        traceId = Traces.idOf(header.id());
        Span root = tracer.spanBuilder(TypeNames.spell(header.kind()))
                .setNoParent()
                .setStartTimestamp(header.startedAt())
                .setAttribute("holdfast.operation.id", header.id().value())
                .setAttribute("holdfast.operation.state", TypeNames.spell(operation.state()))
                .setAttribute("holdfast.target", header.target())
                .setAttribute("holdfast.actor", header.actor().value())
                .startSpan();
        Iterator<OperationView.StepView> steps = operation.steps().iterator();
        Span step = root;
        Map<OrderId, Span> orders = new HashMap<>();
        for (Logged logged : events) {
            Event event = logged.event();
            if (event instanceof StepStarted && steps.hasNext()) {
                step = step(root, steps.next(), end);
            } else if (event instanceof OrderIssued issued) {
                orders.put(issued.orderId(), order(step, issued.order(), issued.node(), logged.time()));
            } else if (event instanceof NodeOrderIssued issued) {
                orders.put(issued.orderId(), order(step, issued.order(), issued.node(), logged.time()));
            } else if (event instanceof OrderEvent closed) {
                close(orders.remove(closed.orderId()), logged);
            } else if (event instanceof NodeOrderEvent closed) {
                close(orders.remove(closed.orderId()), logged);
            } else if (!(event instanceof OperationEvent)) {
                root.addEvent(
                        TypeNames.named(event.getClass()).value(),
                        Attributes.builder()
                                .put("holdfast.position", logged.position())
                                .build(),
                        logged.time());
            }
        }
        orders.values()
                .forEach(open ->
                        open.setAttribute("holdfast.order.state", "open").end(end));
        Reason reason = operation.reason();
        if (operation.state() != OperationState.SUCCEEDED) {
            root.setStatus(StatusCode.ERROR, reason == null ? "" : reason.detail());
        }
        root.end(end);
    }

    void close() {
        provider.shutdown().join(2, TimeUnit.SECONDS);
    }

    private Span step(Span root, OperationView.StepView step, Instant operationEnd) {
        Span span = tracer.spanBuilder(TypeNames.spell(step.step()))
                .setParent(Context.root().with(root))
                .setStartTimestamp(step.startedAt())
                .setAttribute("holdfast.step.state", TypeNames.spell(step.state()))
                .startSpan();
        if (step.state() == OperationView.StepState.OVERDUE) {
            span.setStatus(StatusCode.ERROR, "A node did not answer in time.");
        }
        span.end(Objects.requireNonNullElse(step.endedAt(), operationEnd));
        return span;
    }

    private Span order(Span step, Object order, NodeRef node, Instant issued) {
        return tracer.spanBuilder(TypeNames.named(order.getClass()).value())
                .setSpanKind(SpanKind.CLIENT)
                .setParent(Context.root().with(step))
                .setStartTimestamp(issued)
                .setAttribute("holdfast.node", node.name().value())
                .startSpan();
    }

    private static void close(@Nullable Span order, Logged logged) {
        if (order == null) {
            return;
        }
        Event event = logged.event();
        if (event instanceof OrderAnswered answered && answered.outcome() instanceof Outcome.Failed failed) {
            order.setStatus(StatusCode.ERROR, failed.detail());
        } else if (event instanceof NodeOrderAnswered answered
                && answered.outcome() instanceof NodeOutcome.Failed failed) {
            order.setStatus(StatusCode.ERROR, failed.detail());
        }
        boolean answered = event instanceof OrderAnswered || event instanceof NodeOrderAnswered;
        order.setAttribute("holdfast.order.state", answered ? "answered" : "cancelled")
                .end(logged.time());
    }
}
