package dev.holdfast.agent.ring;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Starts and stops the ring's daemons. */
sealed interface ServiceManager permits SystemdServiceManager, DirectServiceManager {
    /** The test is that of {@code sd_booted(3)}. */
    static ServiceManager ofThisMachine(Path directory) {
        return Files.isDirectory(Path.of("/run/systemd/system"))
                ? new SystemdServiceManager()
                : new DirectServiceManager(directory);
    }

    /** Also while it starts or stops. */
    boolean isUp(RingService service) throws IOException;

    void start(RingService service) throws IOException;

    /** Does not wait, since Pacemaker first moves its resources away. */
    void askToStop(RingService service) throws IOException;

    /** Starts again what was started before the machine's last boot, unless the system does that. */
    void resume() throws IOException;

    /** For people: why it ended, or where to find out. */
    String lastWords(RingService service) throws IOException;
}
