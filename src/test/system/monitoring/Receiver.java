package system.monitoring;

import com.sun.net.httpserver.HttpServer;
import dev.holdfast.commands.id.OperationId;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.trace.v1.Span;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import system.harness.Await;
import system.harness.Ports;
import system.harness.Unchecked;

/** Takes OTLP over HTTP on loopback, and decodes it with OpenTelemetry's own definitions. */
final class Receiver implements AutoCloseable {
    private final HttpServer server =
            Unchecked.get(() -> HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0));
    private final List<Span> spans = new CopyOnWriteArrayList<>();

    Receiver() {
        server.createContext("/v1/traces", exchange -> {
            ExportTraceServiceRequest.parseFrom(exchange.getRequestBody())
                    .getResourceSpansList()
                    .forEach(resource ->
                            resource.getScopeSpansList().forEach(scope -> spans.addAll(scope.getSpansList())));
            exchange.sendResponseHeaders(200, -1);
            exchange.close();
        });
        server.start();
    }

    String url() {
        return "http://" + Ports.LOOPBACK + ":" + server.getAddress().getPort();
    }

    List<Span> spans() {
        return List.copyOf(spans);
    }

    /** The spans of the operation's trace, with its own last. */
    List<Span> awaitTrace(OperationId operation) {
        Span root = Await.present(
                "the trace of " + operation,
                () -> spans.stream()
                        .filter(span -> attribute(span, "holdfast.operation.id").equals(operation.value()))
                        .findFirst());
        return spans.stream()
                .filter(span -> span.getTraceId().equals(root.getTraceId()))
                .toList();
    }

    static String attribute(Span span, String key) {
        return span.getAttributesList().stream()
                .filter(pair -> pair.getKey().equals(key))
                .map(pair -> pair.getValue().getStringValue())
                .findFirst()
                .orElse("");
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
