package dev.holdfast.agent.ring;

import dev.holdfast.agent.support.Log;
import dev.holdfast.host.process.ProgramRunner;
import java.io.IOException;
import java.time.Duration;

/** The distribution's units, which also start the daemons at boot. */
final class SystemdServices implements Services {
    private static final ProgramRunner TOOLS = new ProgramRunner(Duration.ofSeconds(10));
    private static final ProgramRunner STARTING = new ProgramRunner(Duration.ofMinutes(2));

    @Override
    public boolean isUp(Service service) throws IOException {
        String state = TOOLS.run("systemctl", "show", "--property=ActiveState", "--value", unit(service))
                .required()
                .strip();
        return !state.equals("inactive") && !state.equals("failed");
    }

    @Override
    public void start(Service service) throws IOException {
        STARTING.run("systemctl", "start", unit(service)).complaint().ifPresent(Log::info);
    }

    @Override
    public void askToStop(Service service) throws IOException {
        TOOLS.run("systemctl", "stop", "--no-block", unit(service)).required();
    }

    @Override
    public void resume() {}

    @Override
    public String lastWords(Service service) {
        return "See journalctl -u " + unit(service) + ".";
    }

    private static String unit(Service service) {
        return service + ".service";
    }
}
