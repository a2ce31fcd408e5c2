package system.api;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpHeaders;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import system.harness.Await;
import system.harness.PlainHttp.Answer;
import system.harness.Ports;
import system.harness.Server;
import system.harness.Unchecked;

/** Sends what Java's HTTP client will not: URLs that are not valid, header bytes beyond ASCII, and chunks by hand. */
final class RawHttp {
    private RawHttp() {}

    /** Each of {@code headers} is a whole line. The answer has to state its length, as the API's do. */
    static Answer send(Server server, String methodAndUrl, List<String> headers, String body) {
        List<String> lines = new ArrayList<>(List.of(
                methodAndUrl + " HTTP/1.1", "Host: " + Ports.LOOPBACK, "Authorization: Bearer " + server.token()));
        lines.addAll(headers);
        return Unchecked.get(() -> {
            try (Socket socket =
                    new Socket(InetAddress.getLoopbackAddress(), server.url().getPort())) {
                socket.setSoTimeout((int) Await.PATIENCE.toMillis());
                socket.getOutputStream().write((String.join("\r\n", lines) + "\r\n\r\n" + body).getBytes(UTF_8));
                return read(socket.getInputStream());
            }
        });
    }

    private static Answer read(InputStream in) throws IOException {
        int status = Integer.parseInt(line(in).split(" ", 3)[1]);
        Map<String, List<String>> fields = new HashMap<>();
        for (String line = line(in); !line.isEmpty(); line = line(in)) {
            String[] field = line.split(":", 2);
            fields.put(field[0], List.of(field[1].strip()));
        }
        HttpHeaders headers = HttpHeaders.of(fields, (name, value) -> true);
        byte[] body =
                in.readNBytes((int) headers.firstValueAsLong("Content-Length").orElseThrow());
        return new Answer(status, headers, new String(body, UTF_8));
    }

    private static String line(InputStream in) throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (int next = in.read(); next != '\n' && next != -1; next = in.read()) {
            line.write(next);
        }
        return line.toString(ISO_8859_1).strip();
    }
}
