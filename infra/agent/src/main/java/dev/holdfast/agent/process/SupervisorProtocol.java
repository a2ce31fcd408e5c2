package dev.holdfast.agent.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * What a release supervisor and the agent that it runs tell each other. The two may be of different releases, so these names, the
 * exit status and the file never change.
 */
public final class SupervisorProtocol {
    /** The exit status by which an agent asks its supervisor to look at the record again. */
    public static final int SWITCH = 75;

    public static final String SUPERVISOR_PID = "HOLDFAST_KEEPER_PID";
    public static final String SUPERVISOR_VERSION = "HOLDFAST_KEEPER_VERSION";

    /** That of the release, which may differ from its agent's own. */
    public static final String RELEASE_VERSION = "HOLDFAST_KEPT_VERSION";

    public static final String STORAGE_DAEMON = "HOLDFAST_KEPT_STORAGE_DAEMON";

    private static final String HEARTBEAT_FILE = "trial.pulse";

    private SupervisorProtocol() {}

    /** Empty in an agent that has no supervisor. */
    public static Optional<String> variable(String name) {
        return Optional.ofNullable(System.getenv(name));
    }

    public static boolean isSupervised() {
        return variable(SUPERVISOR_PID).isPresent();
    }

    /** How an agent on trial shows that it has not hung. Only a change counts, so no clock matters. */
    public static void writeHeartbeat(Path dataDirectory) throws IOException {
        Files.writeString(dataDirectory.resolve(HEARTBEAT_FILE), Long.toString(System.nanoTime()));
    }

    public static String readHeartbeat(Path dataDirectory) throws IOException {
        Path file = dataDirectory.resolve(HEARTBEAT_FILE);
        return Files.exists(file) ? Files.readString(file, ISO_8859_1) : "";
    }
}
