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

final class ShelfTest {
    private static final Version VERSION = new Version("1.4.0");

    @TempDir
    Path root;

    private Shelf shelf;
    private Path manifest;
    private Release release;

    @BeforeEach
    void install() throws IOException {
        release = Release.make(
                root.resolve("shelf/a"),
                VERSION,
                Files.writeString(root.resolve("jar"), "agent"),
                Path.of("/bin/true"));
        shelf = new Shelf(root.resolve("shelf"));
        manifest = release.directory().resolve("release.json");
    }

    @Test
    void aManifestWorksAsEditorsSaveIt() throws IOException {
        String text = Files.readString(manifest).replace("1.4.0", "v1.4.0").replace("\n", "\r\n");
        for (java.nio.charset.Charset charset : List.of(UTF_8, StandardCharsets.UTF_16LE, StandardCharsets.UTF_16BE)) {
            Files.write(manifest, ("\uFEFF" + text).getBytes(charset));
            assertThat(shelf.require(VERSION)).isEqualTo(release);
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
                if (shelf.list().get(0).problem() == null) {
                    assertThat(Release.at(release.directory()))
                            .extracting(Release::agent, Release::storageDaemon)
                            .containsExactly(release.agent(), release.storageDaemon());
                }
            }
        }
    }

    @Test
    void eachKindOfDamageIsNamed() throws IOException {
        assertThatThrownBy(() -> shelf.require(new Version("1.5.0"))).hasMessageContaining("has no release 1.5.0");
        Release.make(root.resolve("shelf/b"), new Version("1.5.0"), root.resolve("jar"), Path.of("/bin/false"));
        assertThatThrownBy(() -> shelf.require(new Version("1.5.0")))
                .hasMessageContaining("--version ended with status 1");
        Release.make(root.resolve("shelf/c"), new Version("1.5.0"), root.resolve("jar"), Path.of("/bin/true"));
        assertThatThrownBy(() -> shelf.require(new Version("1.5.0"))).hasMessageContaining("different releases");
        assertThat(shelf.list()).extracting(each -> each.problem() != null).containsExactly(false, true, true);
        Files.writeString(release.agent(), "agenT");
        assertThatThrownBy(() -> shelf.require(VERSION)).hasMessageContaining("does not have the SHA-256");
        Files.delete(release.agent());
        assertThatThrownBy(() -> shelf.require(VERSION)).hasMessageContaining("holdfast-agent.jar is missing");
    }

    @Test
    void aShelfPastItsLimitSaysSo() throws IOException {
        for (int i = 0; i < 100; i++) {
            Files.createDirectory(root.resolve("shelf/b" + i));
        }

        assertThat(shelf.list().get(0).problem()).contains("101 subdirectories");
    }
}
