package dev.holdfast.server.boot;

import dev.holdfast.host.startup.SettingException;
import dev.holdfast.host.startup.Startup;
import dev.holdfast.server.settings.StartupException;
import io.quarkus.runtime.annotations.QuarkusMain;
import java.util.List;

/** {@code holdfast server}. */
@QuarkusMain
public final class Main {
    public static void main(String... args) {
        try {
            Startup startup = Startup.gather(
                    List.of(args), ServerOptions.flags(), System.getenv(), Startup.Environment.SETS_FLAGS);
            ServerProcess.explainWith(startup::explain);
            ServerOptions.parse(startup.arguments()).ifPresent(options -> new ServerProcess(options).run());
        } catch (StartupException | SettingException e) {
            ServerProcess.refuse(e);
        }
    }
}
