package dev.holdfast.server.http.common;

import static dev.holdfast.server.http.common.Refusals.refused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.api.http.SalvageRequest;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.VolumeRequest;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.Arrays;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class BodiesTest {
    private static final String WHOLE = "{'size': '1Gi', 'replicaCount': 2, 'labels': {'a': 'b'}, 'nodeTags': ['ssd']}";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'size': '1Gi', 'replicaCount': 2}",
                "{'size': 1073741824, 'replicaCount': '2', 'labels': null}",
                "{'size': 1.073741824e9, 'replicaCount': 2.0}",
                "\uFEFF{\r\n'replicaCount': 2,\r\n'size': '1 gib'\r\n}\r\n"
            })
    void aRequestMayBeSpelledInManyWays(String body) {
        assertThat(volume(body)).isEqualTo(new VolumeRequest(Size.gibibytes(1), 2, null));
    }

    @Test
    void anEmptyBodyLeavesEverythingOut() {
        assertThat(volume(" \n")).isEqualTo(new VolumeRequest(null, null, null));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'replicaCount': ''}          | replicaCount | whole number
            {'replicaCount': 'null'}      | replicaCount | whole number
            {'replicaCount': 2.5}         | replicaCount | whole number
            {'replicaCount': true}        | replicaCount | whole number
            {'replicaCount': [2]}         | replicaCount | whole number
            {'replicaCount': 4294967298}  | replicaCount | whole number
            {'size': {}}                  | size         | 10Gi
            {'labels': {'version': 1.10}} | version      | double quotes
            {'labels': ['a=b']}           | labels       | an object
            {'labels': ''}                | labels       | an object
            {'nodeTags': 'ssd'}           | nodeTags     | an array
            {'limits': {'iops': ''}}      | limits.iops  | whole number
            {'limits': {'iops': 10.5}}    | limits.iops  | whole number
            {'limits': 500}               | limits       | an object
            """)
    void aValueOfTheWrongTypeIsNamedAndNeverGuessedAt(String body, String field, String wanted) {
        assertThat(refused(RefusalCode.INVALID_VALUE, () -> volume(body))).contains(field, wanted);
    }

    @ParameterizedTest
    @ValueSource(strings = {"2", "''", "'yes'"})
    void onlyTrueAcceptsALoss(String value) {
        assertThat(refused(
                        RefusalCode.INVALID_VALUE,
                        () -> Bodies.fromUser(stream("{'acceptLoss': " + value + "}"), SalvageRequest.class)))
                .contains("true or false");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"{'size': NaN}", "{/* note */}", "{'size': 010}", "{'size': +1}", "{'size': '1Gi'", "{]", "{} {}"
            })
    void aSyntaxErrorIsPlacedWithoutTheParsersAdviceToProgrammers(String body) {
        assertThat(refused(RefusalCode.MALFORMED_REQUEST, () -> volume(body)))
                .contains("line 1, column")
                .doesNotContain("Feature", "`", "Source");
    }

    @Test
    void everyCutOffBodyIsMalformed() {
        for (int length = 1; length < WHOLE.length(); length++) {
            String cut = WHOLE.substring(0, length);
            refused(RefusalCode.MALFORMED_REQUEST, () -> volume(cut));
        }
    }

    @Property(seed = "1", tries = 1000)
    void aDamagedBodyIsReadOrRefusedAndNothingElse(@ForAll @IntRange(max = 76) int at, @ForAll byte damage) {
        byte[] body = WHOLE.replace('\'', '"').getBytes(UTF_8);
        body[at] = damage;

        try {
            assertThat(Bodies.fromUser(new ByteArrayInputStream(body), VolumeRequest.class))
                    .isNotNull();
        } catch (RefusedException e) {
            assertThat(e.refusal().code().status()).isEqualTo(400);
            assertThat(e.getMessage()).doesNotContainPattern("\\p{Cc}");
        }
    }

    @Test
    void aBodyWithNoEndIsRefusedAtTheLimit() {
        InputStream endless = new InputStream() {
            @Override
            public int read() {
                return ' ';
            }

            @Override
            public int read(byte[] into, int offset, int length) {
                Arrays.fill(into, offset, offset + length, (byte) ' ');
                return length;
            }
        };

        refused(RefusalCode.BODY_TOO_LARGE, () -> Bodies.fromUser(endless, VolumeRequest.class));
    }

    @Test
    void anAgentMaySendMoreThanIsKnownButNotLess() {
        assertThat(Bodies.fromAgent(stream("{'copies': [], 'later': 1}"), AgentProtocol.Heartbeat.class)
                        .copies())
                .isEmpty();
        assertThat(refused(
                        RefusalCode.INVALID_VALUE,
                        () -> Bodies.fromAgent(stream("{'copies': [{}]}"), AgentProtocol.Heartbeat.class)))
                .contains("'operationId' is missing");
    }

    private static VolumeRequest volume(String body) {
        return Bodies.fromUser(stream(body), VolumeRequest.class);
    }

    private static InputStream stream(String body) {
        return new ByteArrayInputStream(body.replace('\'', '"').getBytes(UTF_8));
    }
}
