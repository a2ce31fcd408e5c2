package dev.holdfast.cli.local;

import dev.holdfast.cli.program.Failure;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URI;

/** Ports on loopback. */
public record Ports(int http, int kafka) {
    private static final String LOOPBACK = "127.0.0.1";
    /** Any free ports. */
    public static final Ports ANY = new Ports(0, 0);

    private static final int HIGHEST = 65_535;

    public Ports {
        check("--port", http);
        check("--kafka-port", kafka);
        if (http == kafka && http != 0) {
            throw Failure.badInput("--port and --kafka-port are both " + http + ". Give each its own.");
        }
    }

    public static URI url(int port) {
        return URI.create("http://" + LOOPBACK + ":" + port);
    }

    public String kafkaAddress() {
        return LOOPBACK + ":" + kafka;
    }

    /** Proves that both are free, and picks one for each that is 0. */
    Ports requireFree() throws IOException {
        try (ServerSocket first = new ServerSocket();
                ServerSocket second = new ServerSocket()) {
            return new Ports(bind(first, http, "--port"), bind(second, kafka, "--kafka-port"));
        }
    }

    private static int bind(ServerSocket socket, int port, String flag) {
        try {
            socket.setReuseAddress(true);
            socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            return socket.getLocalPort();
        } catch (IOException e) {
            throw Failure.badInput(
                    "Cannot listen on port " + port + ": " + e.getMessage() + ". Choose another with " + flag + ".");
        }
    }

    private static void check(String flag, int port) {
        if (port < 0 || port > HIGHEST) {
            throw Failure.badInput(
                    flag + " cannot be " + port + ". Choose 1 to " + HIGHEST + ", or 0 for any free port.");
        }
    }
}
