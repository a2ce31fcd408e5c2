package dev.holdfast.host.mount;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.VolumeName;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;

final class MountTableTest {
    private static final Ids IDS = new Ids(new Random(1));
    private static final MountSource SOURCE =
            new MountSource(new VolumeName("my.data-1"), VolumeId.next(IDS), AttachmentId.next(IDS));

    @Property(seed = "1", tries = 200)
    void aPathIsReadBackFromTheKernelsEscapes(
            @ForAll @Chars({'a', ' ', '\t', '\n', '\r', '\\', '0', '4', '$', '-'}) @StringLength(min = 1, max = 12)
                    String name) {
        String escaped = name.replace("\\", "\\134")
                .replace(" ", "\\040")
                .replace("\t", "\\011")
                .replace("\n", "\\012");

        assertThat(Mount.parse("9 1 7:3 / /mnt/" + escaped + " ro,noatime shared:1 master:2 - ext4 /dev/loop3 rw"))
                .isEqualTo(new Mount("7:3", "/", Path.of("/mnt", name), true, "ext4", "/dev/loop3", "rw,ro,noatime"));
    }

    @Test
    void aDeviceIsKnownByItsFileFromAnyMountNamespace() {
        assertThat(Stream.of("/run/a_b/" + SOURCE.fileName(), "/" + SOURCE.fileName() + " (deleted)")
                        .map(MountSource::ofFile))
                .containsOnly(Optional.of(SOURCE));
        assertThat(Stream.of("/disk.img", "/a_vol-1_att-2", "/" + SOURCE.fileName() + ".log")
                        .map(MountSource::ofFile))
                .containsOnly(Optional.empty());
    }

    @Test
    void noOptionOverridesReadOnlyOrMountsSomethingElse() {
        assertThat(new MountOptions(null, true, List.of("rw", " noatime", "")).argument())
                .isEqualTo("rw,noatime,ro");
        assertThat(new MountOptions(null, false, List.of("noatime,ro")).readOnly())
                .isTrue();
        assertThatThrownBy(() -> new MountOptions(null, false, List.of("noatime,offset=512")))
                .hasMessageContaining("'offset'");
    }

    @Test
    void onlyTheAttachmentsOwnUriIsOpened() {
        assertThat(FrontendSocket.of(SOURCE, "nbd+unix:///" + SOURCE.attachment() + "?socket=/run/gate.sock")
                        .socket())
                .isEqualTo(Path.of("/run/gate.sock"));
        for (String uri : List.of(
                "nbd+unix:///" + AttachmentId.next(IDS) + "?socket=/run/gate.sock",
                "nbd://127.0.0.1/" + SOURCE.attachment(),
                "--help")) {
            assertThatThrownBy(() -> FrontendSocket.of(SOURCE, uri)).isInstanceOf(MountException.class);
        }
    }
}
