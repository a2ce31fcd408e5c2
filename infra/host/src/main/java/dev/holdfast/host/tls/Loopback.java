package dev.holdfast.host.tls;

import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;

/** What stays on one machine needs no encryption. */
public final class Loopback {
    private Loopback() {}

    /** A name that does not resolve may be anywhere. */
    public static boolean is(String host) {
        try {
            return InetAddress.getByName(host).isLoopbackAddress();
        } catch (UnknownHostException e) {
            return false;
        }
    }

    /** Whether what is sent to this URL is out of a network's sight. */
    public static boolean isPrivate(URI server) {
        return "https".equalsIgnoreCase(server.getScheme()) || is(server.getHost());
    }
}
