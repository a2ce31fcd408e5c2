package dev.holdfast.agent.ring;

import dev.holdfast.agent.support.Log;
import java.io.IOException;
import java.time.Duration;

/** The distribution's units, which also start the daemons at boot. */
final class SystemdServices implements Services {
    private static final Duration STARTING = Duration.ofMinutes(2);

    @Override
    public boolean isUp(Service service) throws IOException {
        String state = Output.of("systemctl", "show", "--property=ActiveState", "--value", unit(service))
                .required()
                .strip();
        return !state.equals("inactive") && !state.equals("failed");
    }

    @Override
    public void start(Service service) throws IOException {
        Output.of(STARTING, "systemctl", "start", unit(service)).complaint().ifPresent(Log::info);
    }

    @Override
    public void askToStop(Service service) throws IOException {
        Output.of("systemctl", "stop", "--no-block", unit(service)).required();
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
