package dev.holdfast.api.agent;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

final class KeyProtocolTest {
    @Test
    void aNodeTellsItsKeyOnlyOverAPrivateLink() {
        String key = "a".repeat(64);
        assertThat(new KeyProtocol.Ask("0.3.0", false, key, true).held()).isNull();
        assertThat(new KeyProtocol.Ask("0.3.0", true, key, true).held()).isEqualTo(key);
    }
}
