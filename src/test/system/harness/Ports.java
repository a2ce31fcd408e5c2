package system.harness;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** Free ports on loopback. */
public final class Ports {
    public static final String LOOPBACK = "127.0.0.1";

    // Below the range of outgoing connections, so that none takes the port of a program that is being restarted.
    private static final int LOWEST = 12_000;
    private static final int HIGHEST = 32_000;
    private static final int RANGE = 2_000;

    // A port is given out long before it is used, so each JVM claims a range by holding its first port.
    private static final ServerSocket CLAIM = claimRange();
    private static final Set<Integer> GIVEN = ConcurrentHashMap.newKeySet();

    private Ports() {}

    public static int free() {
        return ThreadLocalRandom.current()
                .ints(1_000, CLAIM.getLocalPort() + 1, CLAIM.getLocalPort() + RANGE)
                .filter(port -> GIVEN.add(port) && isFree(port))
                .findFirst()
                .orElseThrow();
    }

    public static boolean isFree(int port) {
        try (ServerSocket trial = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return trial.isBound();
        } catch (IOException e) {
            return false;
        }
    }

    private static ServerSocket claimRange() {
        for (int first = LOWEST; first < HIGHEST; first += RANGE) {
            try {
                return new ServerSocket(first, 1, InetAddress.getLoopbackAddress());
            } catch (IOException e) {
                // Another JVM has that range.
            }
        }
        throw new IllegalStateException("Every range of ports from " + LOWEST + " is claimed by another test.");
    }
}
