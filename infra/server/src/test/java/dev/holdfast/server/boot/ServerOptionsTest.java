package dev.holdfast.server.boot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.host.startup.Flag;
import dev.holdfast.host.startup.Variables;
import org.junit.jupiter.api.Test;

class ServerOptionsTest {
    /** Under {@code up} they share one environment, so a new flag has to be listed in {@link Variables}. */
    @Test
    void anAgentLetsEveryVariableOfTheServerPass() {
        assertThat(ServerOptions.flags())
                .filteredOn(flag -> !flag.name().equals("--help"))
                .extracting(Flag::variable)
                .isNotEmpty()
                .allMatch(Variables::isKnown);
    }
}
