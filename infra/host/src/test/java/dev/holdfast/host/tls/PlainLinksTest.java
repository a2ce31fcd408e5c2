package dev.holdfast.host.tls;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What may cross a link without TLS. Nothing here makes a connection. */
final class PlainLinksTest {
    private static final URI PLAIN = URI.create("http://192.0.2.1:7480");

    @Test
    void aTokenWithAFingerprintGoesOnlyByTlsOrOnLoopback() {
        String token = new Pin("0".repeat(64)).onto("secret");
        assertThat(TlsFailure.ifExposing(token, PLAIN).orElseThrow())
                .hasMessageContaining("https://")
                .hasMessageNotContaining("secret");
        assertThat(TlsFailure.ifExposing(Pin.secretOf(token), PLAIN)).isEmpty();
        for (String url : List.of("HTTPS://192.0.2.1:7480", "http://127.0.0.1:7480", "http://[::1]:7480")) {
            assertThat(TlsFailure.ifExposing(token, URI.create(url))).as(url).isEmpty();
        }
    }
}
