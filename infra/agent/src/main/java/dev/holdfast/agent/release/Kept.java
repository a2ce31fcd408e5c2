package dev.holdfast.agent.release;

import dev.holdfast.commands.value.Version;
import java.util.Optional;

/** What a keeper tells the agent that it runs, through the environment. Releases on both sides of an upgrade read these names. */
public final class Kept {
    /** The exit status by which an agent asks its keeper to look at the record again. */
    static final int SWITCH = 75;

    static final String KEEPER_PID = "HOLDFAST_KEEPER_PID";
    static final String KEEPER_VERSION = "HOLDFAST_KEEPER_VERSION";
    static final String VERSION = "HOLDFAST_KEPT_VERSION";
    static final String STORAGE_DAEMON = "HOLDFAST_KEPT_STORAGE_DAEMON";

    private Kept() {}

    public static Optional<Long> keeperPid() {
        return variable(KEEPER_PID).map(Long::valueOf);
    }

    /** That of the release, which may differ from its agent's own. */
    public static Optional<String> version() {
        return variable(VERSION);
    }

    public static Optional<String> storageDaemon() {
        return variable(STORAGE_DAEMON);
    }

    static Optional<Version> keeperVersion() {
        return variable(KEEPER_VERSION).flatMap(Version::of);
    }

    private static Optional<String> variable(String name) {
        return Optional.ofNullable(System.getenv(name));
    }
}
