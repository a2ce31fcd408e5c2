package dev.holdfast.server.runtime.kafka;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.server.settings.StartupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.AlphaChars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class ClientFileTest {
    private static final String JAAS =
            "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"a\" password=\"größe$1\";";
    private static final String CLEAN =
            "security.protocol=SASL_SSL\nsasl.mechanism=PLAIN\nsasl.jaas.config=" + JAAS + "\n";
    private static final Map<String, String> SETTINGS =
            Map.of("security.protocol", "SASL_SSL", "sasl.mechanism", "PLAIN", "sasl.jaas.config", JAAS);

    @Test
    void aFileSavedOnWindowsOrTypedLooselyReadsLikeTheCleanOne() {
        assertThat(List.of(
                        CLEAN,
                        "\uFEFF" + CLEAN.replace("\n", "\r\n"),
                        "# ours\n\n" + CLEAN.replace("\n", " \t\n"),
                        CLEAN.replace("security.protocol=", "  Security.Protocol = "),
                        CLEAN.replace(" username", " \\\n    username")))
                .allSatisfy(text -> assertThat(parse(text)).isEqualTo(SETTINGS));
        assertThat(ClientFile.parse(CLEAN.getBytes(UTF_16))).isEqualTo(SETTINGS);
    }

    @Test
    void settingsThatWouldWeakenDeliveryAreNotPassedOn() {
        assertThat(parse(CLEAN
                        + "acks=0\nenable.idempotence=false\npartitioner.ignore.keys=true\nsession.timeout.ms=45000"))
                .isEqualTo(SETTINGS);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            security.protocl=SSL                                                              | no setting security.protocl
            sasl.password=hunter2                                                             | kcat's names differ
            hunter2                                                                           | needs a backslash
            sasl.mechanism=PLAIN                                                              | no security.protocol
            ssl.key.password=hunter2                                                          | no security.protocol
            security.protocol=TLS                                                             | SASL_SSL
            security.protocol=SSL;;ssl.truststore.location=C:\\users                           | backslash
            security.protocol=SSL;;ssl.truststore.location=/absent.jks                        | /absent.jks
            security.protocol=SASL_SSL;;sasl.mechanism=PLAIN                                  | sasl.jaas.config
            security.protocol=SASL_SSL;;sasl.mechanism=PLAIN;;sasl.jaas.config=a required hunter2 | sasl.jaas.config
            """)
    void aMistakeIsOneLineThatNamesItAndHoldsNoSecret(String lines, String words, @TempDir Path directory)
            throws IOException {
        Path file = Files.writeString(directory.resolve("client.properties"), lines.replace(";;", "\n"));
        assertThatThrownBy(() -> ClientFile.read(file))
                .isInstanceOf(StartupException.class)
                .message()
                .contains("--kafka-config", words)
                .doesNotContain("hunter2")
                .hasLineCount(1);
    }

    @Test
    void otherEncodingsAndHugeFilesAreRefused() {
        assertThatThrownBy(() -> ClientFile.parse(CLEAN.getBytes(ISO_8859_1))).hasMessageContaining("UTF-8");
        assertThatThrownBy(() -> parse("#".repeat(2 << 20))).hasMessageContaining("1 MiB");
    }

    @Property(seed = "1", tries = 200)
    void aSecretThatStrayedOntoALineOfItsOwnIsNeverQuoted(
            @ForAll @AlphaChars @StringLength(min = 12, max = 40) String secret) {
        assertThatThrownBy(() -> parse(CLEAN + secret))
                .isInstanceOf(StartupException.class)
                .message()
                .doesNotContainIgnoringCase(secret);
    }

    private static Map<String, String> parse(String text) {
        return ClientFile.parse(text.getBytes(UTF_8));
    }
}
