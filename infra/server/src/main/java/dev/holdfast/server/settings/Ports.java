package dev.holdfast.server.settings;

import dev.holdfast.commands.refusal.Refusal;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;

/** Checks ports before anything slow is started on them. */
public final class Ports {
    public static final String LOOPBACK = "127.0.0.1";

    private Ports() {}

    public static void requireFree(String host, int port, String flag) {
        try {
            bind(host, port);
        } catch (IOException e) {
            throw new StartupException(
                    "Cannot listen on " + host + ":" + port + " (" + e.getMessage() + "). Choose another with " + flag
                            + ".",
                    e);
        }
    }

    public static void requireOwn(String host) {
        try {
            bind(host, 0);
        } catch (IOException e) {
            throw new StartupException(
                    "--host " + Refusal.quote(host) + " is no address of this machine (" + e.getMessage() + ").", e);
        }
    }

    public static int free() {
        try {
            return bind(LOOPBACK, 0);
        } catch (IOException e) {
            throw new StartupException("No port is free on " + LOOPBACK + " (" + e.getMessage() + ").", e);
        }
    }

    private static int bind(String host, int port) throws IOException {
        try (ServerSocket socket = new ServerSocket()) {
            socket.setReuseAddress(true);
            socket.bind(new InetSocketAddress(host, port));
            return socket.getLocalPort();
        }
    }
}
