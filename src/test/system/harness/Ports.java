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

    // Each of the four test JVMs has a range of its own.
    private static final int RANGE = 5_000;

    // Below the range of outgoing connections, so that none takes the port of a program that is being restarted.
    private static final int LOWEST = 12_000 + RANGE * (Integer.getInteger("holdfast.fork", 0) % 4);
    private static final int HIGHEST = LOWEST + RANGE;
    private static final Set<Integer> GIVEN = ConcurrentHashMap.newKeySet();

    private Ports() {}

    public static int free() {
        return ThreadLocalRandom.current()
                .ints(1_000, LOWEST, HIGHEST)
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
}
