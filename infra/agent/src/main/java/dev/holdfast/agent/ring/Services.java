package dev.holdfast.agent.ring;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Starts and stops the ring's daemons. */
sealed interface Services permits SystemdServices, DirectServices {
    /** The test is that of {@code sd_booted(3)}. */
    static Services ofThisMachine(Path directory) {
        return Files.isDirectory(Path.of("/run/systemd/system"))
                ? new SystemdServices()
                : new DirectServices(directory);
    }

    /** Also while it starts or stops. */
    boolean isUp(Service service) throws IOException;

    void start(Service service) throws IOException;

    /** Does not wait, since Pacemaker first moves its resources away. */
    void askToStop(Service service) throws IOException;

    /** Starts again what was started before the machine's last boot, unless the system does that. */
    void resume() throws IOException;

    /** For people: why it ended, or where to find out. */
    String lastWords(Service service) throws IOException;
}
