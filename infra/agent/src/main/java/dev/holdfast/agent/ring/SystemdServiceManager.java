package dev.holdfast.agent.ring;

import dev.holdfast.agent.support.Log;
import dev.holdfast.host.process.ProgramRunner;
import java.io.IOException;
import java.time.Duration;

/** The distribution's units, which also start the daemons at boot. */
final class SystemdServiceManager implements ServiceManager {
    private static final ProgramRunner TOOLS = new ProgramRunner(Duration.ofSeconds(10));
    private static final ProgramRunner STARTING = new ProgramRunner(Duration.ofMinutes(2));

    @Override
    public boolean isUp(RingService service) throws IOException {
        String state = TOOLS.run("systemctl", "show", "--property=ActiveState", "--value", unit(service))
                .required()
                .strip();
        return !state.equals("inactive") && !state.equals("failed");
    }

    @Override
    public void start(RingService service) throws IOException {
        STARTING.run("systemctl", "start", unit(service)).complaint().ifPresent(Log::info);
    }

    @Override
    public void askToStop(RingService service) throws IOException {
        TOOLS.run("systemctl", "stop", "--no-block", unit(service)).required();
    }

    @Override
    public void resume() {}

    @Override
    public String lastWords(RingService service) {
        return "See journalctl -u " + unit(service) + ".";
    }

    private static String unit(RingService service) {
        return service + ".service";
    }
}
