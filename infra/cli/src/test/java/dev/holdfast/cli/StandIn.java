package dev.holdfast.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.holdfast.api.http.ChangeResult;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.Problem;
import dev.holdfast.api.json.Json;
import dev.holdfast.cli.local.Ports;
import dev.holdfast.commands.refusal.RefusalCode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;

/** A server on loopback that gives scripted answers and remembers what it was asked. */
final class StandIn implements AutoCloseable {
    record Request(String method, URI uri, Headers headers, JsonNode body) {
        String header(String name) {
            return headers.getFirst(name);
        }
    }

    record Answer(int status, String type, String body) {
        /** The request arrives, and the connection drops. */
        static final Answer DROPPED = new Answer(0, "", "");

        static Answer ok(Object body) {
            return new Answer(200, "application/json", Json.text(body));
        }

        static Answer change(OperationInfo operation) {
            return ok(new ChangeResult(operation));
        }

        static Answer refusal(RefusalCode code) {
            Problem problem = Problem.of(code.because("The cause.", "The fix."));
            return new Answer(code.status(), "application/problem+json", Json.text(problem));
        }
    }

    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final Map<String, Queue<Answer>> script = new ConcurrentHashMap<>();
    final List<Request> requests = new CopyOnWriteArrayList<>();

    StandIn() throws IOException {
        server.createContext("/", this::answer);
        server.start();
    }

    URI url() {
        return Ports.url(server.getAddress().getPort());
    }

    /** The answers are given in turn, and the last for ever. */
    void on(String route, Answer... answers) {
        script.put(route, new ConcurrentLinkedQueue<>(List.of(answers)));
    }

    List<Request> changes() {
        return requests.stream()
                .filter(request -> !request.method().equals("GET"))
                .toList();
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            JsonNode body = Json.MAPPER.readTree(exchange.getRequestBody());
            Request request = new Request(
                    exchange.getRequestMethod(), exchange.getRequestURI(), exchange.getRequestHeaders(), body);
            requests.add(request);
            Answer answer = next(request.method() + " " + request.uri().getPath());
            if (answer.status() != 0) {
                exchange.getResponseHeaders().set("Content-Type", answer.type());
                exchange.sendResponseHeaders(answer.status(), 0);
                exchange.getResponseBody().write(answer.body().getBytes(UTF_8));
            }
        }
    }

    private Answer next(String route) {
        Queue<Answer> answers = script.get(route);
        if (answers == null) {
            return Answer.refusal(RefusalCode.ROUTE_NOT_FOUND);
        }
        return answers.size() > 1 ? answers.remove() : answers.element();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
