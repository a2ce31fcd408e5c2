package dev.holdfast.agent.replica;

import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.host.tls.Loopback;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.UnknownHostException;

/** Where the replica server is to listen. Port 0 stands for any free one. */
public record ListenAddress(String host, int port) {
    public boolean isLoopback() {
        return Loopback.is(host);
    }

    /** Finds out whether the address can be had, and with which port. */
    public InetSocketAddress claim() {
        InetAddress address;
        try {
            address = InetAddress.getByName(host);
        } catch (UnknownHostException e) {
            throw new UnusableException("--address " + host + " does not resolve. Give an address of this machine.", e);
        }
        if (host.isBlank() || address.isAnyLocalAddress()) {
            throw new UnusableException("--address '" + host
                    + "' is no address that other nodes can connect to. Give one of this machine's own.");
        }
        try (ServerSocket trial = new ServerSocket(port, 1, address)) {
            return new InetSocketAddress(address, trial.getLocalPort());
        } catch (IOException e) {
            throw new UnusableException(
                    "Cannot listen on %s port %d: %s. Choose another --address or --nbd-port."
                            .formatted(host, port, Log.describe(e)),
                    e);
        }
    }
}
