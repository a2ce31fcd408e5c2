package benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.URI;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import javax.net.SocketFactory;
import system.harness.Await;
import system.harness.Server;
import system.harness.Unchecked;

/**
 * One kept-alive HTTP/1.1 connection, for one thread. The load comes from the same cores as the server that it measures, and the
 * JDK's client spends more on a request than some servers do.
 */
final class Wire implements AutoCloseable {
    /** A server, and how to sign in to it. */
    record Target(URI url, String token, SocketFactory sockets) {
        static Target of(Server server) {
            return new Target(server.url(), server.token(), SocketFactory.getDefault());
        }

        Target as(String other) {
            return new Target(url, other, sockets);
        }
    }

    @SuppressWarnings("ArrayRecordComponent")
    record Answer(int status, byte[] body) {
        boolean isOverload() {
            return status == 429 || status == 503;
        }

        @Override
        public String toString() {
            return status + " " + new String(body, UTF_8);
        }

        byte[] require(int wanted) {
            if (status != wanted) {
                throw new IllegalStateException("Expected " + wanted + ", got " + this);
            }
            return body;
        }
    }

    private record Head(int status, int length, boolean chunked, boolean last) {}

    private static final int PATIENCE_MILLIS =
            (int) Await.PATIENCE.multipliedBy(2).toMillis();

    private final Target target;
    private volatile Socket socket;
    private InputStream in;

    Wire(Target target) {
        this.target = target;
    }

    Answer get(String path) {
        return send("GET", path, "");
    }

    Answer send(String method, String path, String json) {
        return send(method, path, "application/json", json.getBytes(UTF_8));
    }

    Answer send(String method, String path, String type, byte[] body) {
        ByteArrayOutputStream answer = new ByteArrayOutputStream();
        return new Answer(exchange(method, path, type, body, answer::writeBytes), answer.toByteArray());
    }

    /** Hands over each line of an answer as it comes, until the server ends it. */
    void follow(String path, Consumer<byte[]> lines) {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        int status = exchange("GET", path, "application/json", new byte[0], part -> {
            int start = 0;
            for (int i = 0; i < part.length; i++) {
                if (part[i] == '\n') {
                    line.write(part, start, i - start);
                    lines.accept(line.toByteArray());
                    line.reset();
                    start = i + 1;
                }
            }
            line.write(part, start, part.length - start);
        });
        new Answer(status, line.toByteArray()).require(200);
    }

    /** The next request opens a new connection. */
    @Override
    public void close() {
        Socket open = socket;
        socket = null;
        if (open != null) {
            Unchecked.run(open::close);
        }
    }

    private int exchange(String method, String path, String type, byte[] body, Consumer<byte[]> parts) {
        try {
            ByteArrayOutputStream request = new ByteArrayOutputStream(body.length + 512);
            request.writeBytes((method + " " + path + " HTTP/1.1\r\nHost: "
                            + target.url().getAuthority() + "\r\nAuthorization: Bearer " + target.token()
                            + "\r\nContent-Type: " + type + "\r\nContent-Length: " + body.length + "\r\n\r\n")
                    .getBytes(UTF_8));
            request.writeBytes(body);
            request.writeTo(connection().getOutputStream());
            Head head = readHead();
            if (head.chunked()) {
                for (int size = Integer.parseInt(readLine(), 16); size > 0; size = Integer.parseInt(readLine(), 16)) {
                    parts.accept(read(size));
                    readLine();
                }
                readLine();
            } else {
                parts.accept(read(head.length()));
            }
            if (head.last()) {
                close();
            }
            return head.status();
        } catch (IOException e) {
            close();
            throw new UncheckedIOException(e);
        }
    }

    private Socket connection() throws IOException {
        Socket open = socket;
        if (open == null) {
            open = target.sockets()
                    .createSocket(target.url().getHost(), target.url().getPort());
            open.setTcpNoDelay(true);
            open.setSoTimeout(PATIENCE_MILLIS);
            in = new BufferedInputStream(open.getInputStream());
            socket = open;
        }
        return open;
    }

    private Head readHead() throws IOException {
        int status = Integer.parseInt(readLine().split(" ", 3)[1]);
        Map<String, String> headers = new HashMap<>();
        for (String line = readLine(); !line.isEmpty(); line = readLine()) {
            int colon = line.indexOf(':');
            headers.put(
                    line.substring(0, colon).toLowerCase(Locale.ROOT),
                    line.substring(colon + 1).strip());
        }
        return new Head(
                status,
                Integer.parseInt(headers.getOrDefault("content-length", "0")),
                "chunked".equals(headers.get("transfer-encoding")),
                "close".equals(headers.get("connection")));
    }

    private byte[] read(int length) throws IOException {
        byte[] bytes = in.readNBytes(length);
        if (bytes.length < length) {
            throw new EOFException(target.url() + " hung up.");
        }
        return bytes;
    }

    private String readLine() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new EOFException(target.url() + " hung up.");
            }
            line.append((char) next);
        }
        return line.toString().strip();
    }
}
