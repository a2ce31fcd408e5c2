package system.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.http.EventInfo;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Clusters;
import system.harness.FileTree;
import system.harness.PlainHttp;
import system.harness.Ports;
import system.harness.Program;
import system.harness.Server;
import system.harness.SharedCluster;

/** Clients that stop in the middle of a request, or of reading its answer. */
public final class SlowClientsCases {
    /** Java cannot set the size of a segment, and with that of loopback the kernel would take megabytes off the server's hands. */
    private static final String STOP_READING = """
            use Socket qw(:all);
            my ($port, $count, $file) = @ARGV;
            my $request = do { local $/; open(my $in, '<', $file) or die $!; <$in> };
            my @held = map {
                socket(my $client, PF_INET, SOCK_STREAM, 0) or die $!;
                setsockopt($client, IPPROTO_TCP, TCP_MAXSEG, 536) and setsockopt($client, SOL_SOCKET, SO_RCVBUF, 2048) or die $!;
                connect($client, pack_sockaddr_in($port, INADDR_LOOPBACK)) or die $!;
                syswrite($client, $request);
                sysread($client, my $status, 12);
                $status eq 'HTTP/1.1 200' or die $status;
                $client
            } 1 .. $count;
            syswrite(STDOUT, 'held');
            sleep;
            """;

    @RegisterExtension
    static final SharedCluster SHARED = Clusters.TWO_SMALL_NODES;

    private final Cluster cluster = SHARED.get();
    private final Server server = cluster.server();
    private final PlainHttp http = server.http();

    @Test
    void hundredsOfSilentClientsKeepNobodyWaitingAndAreCutOff() throws IOException {
        for (int i = 0; i < 12; i++) {
            create("labelled-" + i);
        }
        int filesBefore = openFilesOfServer();
        List<Socket> halfBodies = new ArrayList<>();
        List<Socket> halfHeaders = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            halfBodies.add(send(head("PUT /v1/volumes/half") + "Content-Length: 100\r\n\r\n{\"size\":"));
            halfBodies.add(send(head("PUT /v1/volumes/half") + "Transfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n"));
            halfBodies.add(send(head("POST /agent/v1/heartbeat") + "Content-Length: 100\r\n\r\n{"));
            halfBodies.add(send(head("GET /q/health/ready") + "Content-Length: 100\r\n\r\n"));
            halfHeaders.add(send(head("GET /v1/volumes") + "Acce"));
        }
        stopReading(80, "/v1/events?limit=1000");
        stopReading(8, "/v1/audit/export");
        stopReading(30, "/v1/events/stream");

        create("meanwhile");
        assertThat(List.of("/v1/audit/why/meanwhile", "/q/health/ready"))
                .allSatisfy(path -> assertThat(http.get(path).status()).isEqualTo(200));

        for (String protocol : List.of("--http1.1", "--http2-prior-knowledge")) {
            assertThat(cluster.sandbox()
                            .run(
                                    "curl",
                                    "--silent",
                                    "--fail",
                                    protocol,
                                    "--oauth2-bearer",
                                    server.token(),
                                    "--header",
                                    "Expect: 100-continue",
                                    "--request",
                                    "PATCH",
                                    "--data",
                                    "{\"rebuildsPerNode\": 3}",
                                    server.url() + "/v1/settings"))
                    .as(protocol)
                    .contains("operation");
        }

        for (Socket socket : halfBodies) {
            try (socket) {
                assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                        .startsWith("HTTP/1.1 408");
            }
        }
        for (Socket socket : halfHeaders) {
            socket.close();
        }
        // The slack is for its connections to the database, and is less than the streams or the lists would take.
        Await.until("the readers to be cut off", this::openFilesOfServer, now -> now < filesBefore + 25);
        Await.until("room for an export", () -> http.get("/v1/audit/export").status() == 200);
        assertThat(http.get("/q/metrics").body().lines())
                .filteredOn(line -> line.startsWith("holdfast_requests_overloaded_total"))
                .hasSize(3)
                .allSatisfy(line -> assertThat(line).matches(".* 0(\\.0)?"));
        assertThat(cluster.api().events(null))
                .as("each node's one change, when it was first heard")
                .filteredOn(event -> event.type().contains("reachability-changed"))
                .extracting(EventInfo::aggregateId)
                .doesNotHaveDuplicates();
    }

    private void create(String name) {
        String labels = IntStream.range(0, 64)
                .mapToObj(i -> "\"" + "k".repeat(250) + i + "\": \"" + "v".repeat(250) + "\"")
                .collect(joining(","));
        String body = "{\"size\": \"1Mi\", \"replicaCount\": 1, \"labels\": {" + labels + "}}";
        assertThat(http.send("PUT", "/v1/volumes/" + name + "?wait=2m", body).status())
                .isEqualTo(200);
    }

    private void stopReading(int clients, String path) throws IOException {
        Path request = Files.writeString(cluster.sandbox().root().resolve("request"), head("GET " + path) + "\r\n");
        Program readers = cluster.sandbox()
                .start(List.of(
                        "perl", "-e", STOP_READING, "" + server.url().getPort(), "" + clients, request.toString()));
        Await.until("the answers to " + path + " to begin", () -> {
            readers.requireAlive();
            return readers.printed().equals("held");
        });
    }

    private String head(String methodAndPath) {
        return methodAndPath + " HTTP/1.1\r\nHost: " + Ports.LOOPBACK + "\r\nAuthorization: Bearer " + server.token()
                + "\r\n";
    }

    private Socket send(String text) throws IOException {
        Socket socket =
                new Socket(InetAddress.getLoopbackAddress(), server.url().getPort());
        socket.setSoTimeout((int) Await.PATIENCE.toMillis());
        socket.getOutputStream().write(text.getBytes(UTF_8));
        return socket;
    }

    private int openFilesOfServer() {
        return FileTree.children(Path.of("/proc/" + server.process().value() + "/fd"))
                .size();
    }
}
