package dev.holdfast.agent.release;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.commands.value.Version;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class InstalledReleasesTest {
    private static final Version VERSION = new Version("1.4.0");

    @TempDir
    Path root;

    private InstalledReleases releases;
    private Path manifest;
    private Release release;

    @BeforeEach
    void install() throws IOException {
        release = Release.make(
                root.resolve("releases/a"),
                VERSION,
                Files.writeString(root.resolve("jar"), "agent"),
                Path.of("/bin/true"));
        releases = new InstalledReleases(root.resolve("releases"));
        manifest = release.directory().resolve("release.json");
    }

    @Test
    void aManifestWorksAsEditorsSaveIt() throws IOException {
        String text = Files.readString(manifest).replace("1.4.0", "v1.4.0").replace("\n", "\r\n");
        for (java.nio.charset.Charset charset : List.of(UTF_8, StandardCharsets.UTF_16LE, StandardCharsets.UTF_16BE)) {
            Files.write(manifest, ("\uFEFF" + text).getBytes(charset));
            assertThat(releases.require(VERSION)).isEqualTo(release);
        }
    }

    @Test
    void aManifestThatIsCutOrGarbledAnywhereIsListedAsDamagedOrStillMeansTheSamePrograms() throws IOException {
        byte[] whole = Files.readAllBytes(manifest);
        Random random = new Random(1);
        for (int at = 0; at < whole.length; at++) {
            byte[] garbled = whole.clone();
            garbled[at] = (byte) random.nextInt(256);
            for (byte[] bytes : List.of(garbled, Arrays.copyOf(whole, at))) {
                Files.write(manifest, bytes);
                if (releases.list().get(0).problem() == null) {
                    assertThat(Release.at(release.directory()))
                            .extracting(Release::agent, Release::storageDaemon)
                            .containsExactly(release.agent(), release.storageDaemon());
                }
            }
        }
    }

    @Test
    void eachKindOfDamageIsNamed() throws IOException {
        assertThatThrownBy(() -> releases.require(new Version("1.5.0"))).hasMessageContaining("has no release 1.5.0");
        Release.make(root.resolve("releases/b"), new Version("1.5.0"), root.resolve("jar"), Path.of("/bin/false"));
        assertThatThrownBy(() -> releases.require(new Version("1.5.0")))
                .hasMessageContaining("--version ended with status 1");
        Release.make(root.resolve("releases/c"), new Version("1.5.0"), root.resolve("jar"), Path.of("/bin/true"));
        assertThatThrownBy(() -> releases.require(new Version("1.5.0"))).hasMessageContaining("different releases");
        assertThat(releases.list()).extracting(each -> each.problem() != null).containsExactly(false, true, true);
        Files.writeString(release.agent(), "agenT");
        assertThatThrownBy(() -> releases.require(VERSION)).hasMessageContaining("does not have the SHA-256");
        Files.delete(release.agent());
        assertThatThrownBy(() -> releases.require(VERSION)).hasMessageContaining("holdfast-agent.jar is missing");
    }

    @Test
    void aShelfPastItsLimitSaysSo() throws IOException {
        for (int i = 0; i < 100; i++) {
            Files.createDirectory(root.resolve("releases/b" + i));
        }

        assertThat(releases.list().get(0).problem()).contains("101 subdirectories");
    }
}
