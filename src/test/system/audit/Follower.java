package system.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.http.EventInfo;
import dev.holdfast.api.json.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import system.harness.Await;
import system.harness.Server;
import system.harness.Unchecked;

/** A client of the server-sent events. */
final class Follower implements AutoCloseable {
    private final BufferedReader lines;
    private String lastId;

    /** {@code lastEventId} is empty for a first connection. */
    Follower(Server server, String query, String lastEventId) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(server.url() + "/v1/events/stream" + query))
                .header("Authorization", "Bearer " + server.token())
                .header("Accept", "text/event-stream")
                .header("Last-Event-ID", lastEventId)
                .build();
        HttpResponse<InputStream> response = Unchecked.get(() -> HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .build()
                .send(request, HttpResponse.BodyHandlers.ofInputStream()));
        assertThat(response.headers().firstValue("Content-Type").orElseThrow()).startsWith("text/event-stream");
        lines = new BufferedReader(new InputStreamReader(response.body(), UTF_8));
    }

    String lastId() {
        return lastId;
    }

    EventInfo next() throws IOException {
        long deadline = System.nanoTime() + Await.PATIENCE.toNanos();
        EventInfo event = null;
        for (String line = lines.readLine(); event == null || !line.isEmpty(); line = lines.readLine()) {
            assertThat(deadline - System.nanoTime())
                    .as("time left for an event")
                    .isPositive();
            if (line.startsWith("id:")) {
                lastId = line.substring("id:".length()).strip();
            } else if (line.startsWith("data:")) {
                event = Json.read(line.substring("data:".length()).getBytes(UTF_8), EventInfo.class);
            }
        }
        assertThat(lastId).isEqualTo(Long.toString(event.position()));
        return event;
    }

    @Override
    public void close() throws IOException {
        lines.close();
    }
}
