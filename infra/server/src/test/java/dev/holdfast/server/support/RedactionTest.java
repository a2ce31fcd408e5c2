package dev.holdfast.server.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.refusal.Refusal;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;

final class RedactionTest {
    private static final String SECRET = "0123456789abcdef".repeat(3);
    private static final String JWT = "eyJhbGciOiJSUzI1NiJ9.eyJzdWIiOiJvcHMifQ.c2ln-bmF0_dXJl";

    @Test
    void everyFormOfATokenGoesAndTheWordsAroundItStay() {
        for (String token : List.of(SECRET, SECRET.toUpperCase(Locale.ROOT), "Zq7x".repeat(12), JWT)) {
            assertThat(Redaction.ofTokens("There is no " + token + ".")).isEqualTo("There is no [redacted].");
            assertThat(Redaction.ofAnySecret("/v1/nodes/" + token + "/replace"))
                    .isEqualTo("/v1/nodes/[redacted]/replace");
        }
        assertThat(Redaction.ofTokens("session-" + SECRET + ".ca-1")).isEqualTo("session-[redacted].ca-1");
    }

    @Test
    void aRefusalAlsoLosesACredentialAndWhatAQuotationLeftOfAToken() {
        assertThat(Redaction.ofAnySecret("c".repeat(64))).isEqualTo("[redacted]");
        assertThat(Redaction.ofAnySecret(Refusal.quote("x".repeat(40) + SECRET)))
                .endsWith("x[redacted]...'");
    }

    @Test
    void idsAndChecksumsInAReasonStay() {
        String reason = "vol-" + "0".repeat(20) + " at " + "a".repeat(40) + " has " + "b".repeat(64);
        assertThat(Redaction.ofTokens(reason)).isEqualTo(reason);
    }
}
