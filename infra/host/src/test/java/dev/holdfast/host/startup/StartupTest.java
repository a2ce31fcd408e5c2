package dev.holdfast.host.startup;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StartupTest {
    private static final List<Flag> FLAGS = List.of(
            new Flag("--data-dir", false, false),
            new Flag("--port", false, false),
            new Flag("--disk", false, true),
            new Flag("--ring", true, false),
            new Flag("--join", false, false));

    @TempDir
    Path directory;

    private Startup gather(byte[] file, Map<String, String> environment, String... given) throws IOException {
        List<String> words = new ArrayList<>(List.of(given));
        words.addAll(List.of(
                "--config", Files.write(directory.resolve("a.conf"), file).toString()));
        return Startup.gather(words, FLAGS, environment, Startup.Environment.SETS_FLAGS);
    }

    @Test
    void aFileReadsTheSameHoweverItWasSaved() throws IOException {
        String text =
                "# Ours.\r\n\r\n Data_Dir = \"/a # b\" # quoted\r\nport=\u00A01 # low\r\n--disk = /x#1\r\ndisk\t=/y=z\r\nring = Yes";
        for (byte[] saved : List.of(text.getBytes(UTF_8), ("\uFEFF" + text).getBytes(UTF_8), text.getBytes(UTF_16))) {
            assertThat(gather(saved, Map.of()).arguments())
                    .containsExactly("--data-dir=/a # b", "--port=1", "--disk=/x#1", "--disk=/y=z", "--ring");
        }
    }

    @Test
    void aFlagBeatsAVariableWhichBeatsTheFileAndAComplaintSaysWhich() throws IOException {
        Startup startup = gather(
                "data-dir=/f\nport=1\ndisk=/x\nring=off".getBytes(UTF_8),
                Map.of("HOLDFAST_PORT", "2", "HOLDFAST_DATA_DIR", "/e"),
                "--data-dir",
                "/g");
        assertThat(startup.arguments()).containsExactly("--disk=/x", "--data-dir", "/g");
        assertThat(startup.explain("Bad --port.")).isEqualTo("Bad --port. (--port comes from HOLDFAST_PORT.)");
        assertThat(startup.explain("Bad\n--disk.")).startsWith("Bad --disk.").endsWith("a.conf, line 3.)");
        assertThat(startup.explain("Bad --data-dir, --port-range.")).isEqualTo("Bad --data-dir, --port-range.");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    prot = 1       | line 2: there is no setting prot. Did you mean port?
    data-dir = /b  | line 2: data-dir is set twice
    port =         | line 2: port has no value
    ring = perhaps | line 2: ring must be true or false
    port: 1        | line 2: write each setting as NAME = VALUE
    join = secret  | line 2: there is no setting join
    """)
    void aWrongLineIsNamed(String line, String complaint) {
        assertThatThrownBy(() -> gather(("data-dir = /a\n" + line).getBytes(UTF_8), Map.of()))
                .hasMessageContaining("a.conf, " + complaint)
                .hasMessageNotContaining("secret");
    }

    @Test
    void anyFileIsReadOrRefusedInOneLine() throws IOException {
        List<String> pieces =
                List.of("port", "disk", "ring", "=", " ", "#", "\"", "'", "\n", "\r", "--", "x", "\0", "é");
        Random random = new Random(3);
        for (int round = 0; round < 500; round++) {
            byte[] file = random.ints(random.nextInt(8), 0, pieces.size())
                    .mapToObj(pieces::get)
                    .collect(joining())
                    .getBytes(UTF_8);
            try {
                assertThat(gather(file, Map.of()).arguments())
                        .allMatch(word -> word.matches("(?s)--ring|--(port|disk)=.+"));
            } catch (SettingException e) {
                assertThat(e.getMessage()).hasLineCount(1).contains("a.conf, line ");
            }
        }
        assertThatThrownBy(() -> gather(new byte[65_537], Map.of())).hasMessageContaining("64 KiB");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    HOLDFAST_DATABSE_URL | Did you mean HOLDFAST_DATABASE_URL?
    holdfast_url         | Did you mean HOLDFAST_URL?
    HOLDFAST_ULR         | Did you mean HOLDFAST_URL?
    HOLDFAST_TOKN        | Did you mean HOLDFAST_TOKEN?
    """)
    void aMisspeltVariableStopsTheStart(String name, String advice) {
        assertThatThrownBy(() ->
                        Startup.gather(List.of(), FLAGS, Map.of(name, "secret"), Startup.Environment.SETS_NO_FLAGS))
                .hasMessageContaining(name)
                .hasMessageEndingWith(advice)
                .hasMessageNotContaining("secret");
    }

    @Test
    void otherProgramsVariablesAndThoseOfKubernetesPass() {
        Map<String, String> environment = Map.of(
                "HOLDFAST_KAFKA_PORT",
                "1",
                "KUBERNETES_SERVICE_HOST",
                "a",
                "HOLDFAST_SERVER_SERVICE_PORT_HTTP",
                "1",
                "HOLDFAST_PORT_7480_TCP_ADDR",
                "a");
        assertThat(Startup.gather(List.of("x"), FLAGS, environment, Startup.Environment.SETS_NO_FLAGS)
                        .arguments())
                .containsExactly("x");
    }

    @Test
    void anyOtherVariableGetsOneWarning() {
        Map<String, String> environment =
                Map.of("HOLDFAST_HOME", "secret", "HOLDFAST_KAFKA_HOST", "a", "HOLDFAST_DISK", "b");
        assertThat(Variables.check(environment, List.of(), FLAGS).orElseThrow())
                .hasLineCount(1)
                .endsWith(": 'HOLDFAST_DISK' (give --disk instead), 'HOLDFAST_HOME', 'HOLDFAST_KAFKA_HOST'.");
        assertThat(Variables.check(Map.of("HOLDFAST_URL", "a", "HOME", "b"), List.of(), FLAGS))
                .isEmpty();
    }
}
