package dev.holdfast.agent.rig;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A small file system in memory, which a test can fill to the last block. */
public final class SmallDisk implements Closeable {
    public final Path path;

    public SmallDisk(Path path) throws IOException {
        assumeTrue(canMount(), "Mounting a file system takes root, or a user namespace: unshare -rm.");
        this.path = Files.createDirectory(path);
        Programs.succeed("mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", path.toString());
    }

    static boolean canMount() {
        return Programs.run("unshare", "--mount", "true").code() == 0;
    }

    public void fill() {
        assertThat(Programs.run(
                                "dd",
                                "if=/dev/zero",
                                "of=" + path.resolve("ballast"),
                                "bs=4k",
                                "oflag=append",
                                "conv=notrunc")
                        .code())
                .as("dd runs out of space")
                .isOne();
    }

    public void makeRoom() throws IOException {
        Files.delete(path.resolve("ballast"));
    }

    @Override
    public void close() {
        Programs.succeed("umount", "--lazy", path.toString());
    }
}
