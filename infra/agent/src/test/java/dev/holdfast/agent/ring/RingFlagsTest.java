package dev.holdfast.agent.ring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

final class RingFlagsTest {
    @Test
    void theDriverIsOffUnlessItIsAskedFor() throws IOException {
        assertThat(addresses()).isEmpty();
        assertThatThrownBy(() -> addresses("--ring-address", "10.0.0.1")).hasMessage("--ring-address needs --ring.");
    }

    @Test
    void anAddressThatNoOtherNodeCouldReachThisOneAtIsRefused() {
        assertThatThrownBy(() -> addresses("--ring"))
                .hasMessageContaining("127.0.0.1 cannot be this node's ring address");
        assertThatThrownBy(() -> addresses("--ring", "--ring-address", " 0.0.0.0"))
                .hasMessageContaining("0.0.0.0 cannot be this node's");
        assertThatThrownBy(() -> addresses("--ring", "--ring-address", "a\n}"))
                .hasMessageContaining("cannot be a node's ring addresses");
    }

    private static List<String> addresses(String... arguments) throws IOException {
        return CommandLine.populateCommand(new RingFlags(), arguments).addresses("127.0.0.1");
    }
}
