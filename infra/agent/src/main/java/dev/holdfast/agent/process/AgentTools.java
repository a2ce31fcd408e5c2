package dev.holdfast.agent.process;

import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.host.process.Executables;

/** The programs that every agent runs. */
public final class AgentTools {
    public static final String DEFAULT_QSD = "qemu-storage-daemon";

    /** That of the release that runs, or else the one on the PATH. */
    public static final String QSD =
            SupervisorProtocol.variable(SupervisorProtocol.STORAGE_DAEMON).orElse(DEFAULT_QSD);

    private AgentTools() {}

    public static void requireAll() {
        Executables.require(
                UnusableException::new,
                QSD,
                "qemu-img",
                "qemu-nbd",
                "nice",
                "perl",
                "setsid",
                "setpriv",
                "stat",
                "du",
                "sh");
    }
}
