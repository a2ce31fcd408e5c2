package dev.holdfast.cli.demo;

import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;

/** The demo's data, and the checks that it is where it should be. They use no part of Holdfast. */
record DataChecks(Narrator narrator, CommandRunner commands, Workspace workspace) {
    static final Size FILE_SYSTEM_SIZE = Size.mebibytes(96);

    private static final int FILES = 48;
    private static final int FILE_BYTES = 1 << 20;
    private static final String IMAGE = "ext4.img";
    private static final String BEFORE = "before.img";
    private static final String AFTER = "after.img";

    void copyFileSystemTo(String uri) throws IOException {
        Path files = Files.createDirectory(workspace.file("files"));
        Random random = new Random();
        byte[] content = new byte[FILE_BYTES];
        for (int number = 1; number <= FILES; number++) {
            random.nextBytes(content);
            Files.write(files.resolve("file-" + number), content);
        }
        commands.output(commands.begin("mkfs.ext4", "-q", "-d", "files", IMAGE, FILE_SYSTEM_SIZE.bytes() / 1024 + "k"));
        commands.show("nbdcopy", "--flush", IMAGE, uri);
    }

    /** Keeps a copy of the whole volume, the writer's blocks included, to compare with later. */
    void remember(String uri) throws IOException {
        commands.show("qemu-io", "-f", "raw", "-c", "flush", uri);
        commands.show("nbdcopy", uri, BEFORE);
        narrator.check(startsWithImage(BEFORE), "the volume begins with the ext4 image, byte for byte");
    }

    void checkUnchanged(String uri) throws IOException {
        commands.show("nbdcopy", uri, AFTER);
        narrator.check(
                Files.mismatch(workspace.file(BEFORE), workspace.file(AFTER)) < 0,
                "every byte is as it was before the detach");
        narrator.check(
                commands.succeeds(commands.begin("e2fsck", "-f", "-n", AFTER)), "e2fsck finds the file system clean");
    }

    /** {@code -U} reads the files while the replica servers have them open, which is sound once writes are flushed. */
    void checkReplicasIdentical(VolumeInfo volume) {
        boolean identical = volume.replicas().size() == volume.replicaCount();
        for (VolumeInfo.ReplicaInfo replica : volume.replicas()) {
            List<Path> layers = workspace.layers(replica);
            if (layers.isEmpty()) {
                throw Narrator.failed("replica " + replica.id() + " has no file on " + replica.node());
            }
            String top = layers.get(layers.size() - 1).toString();
            identical &= commands.succeeds(
                    commands.begin("qemu-img", "compare", "-U", "-f", "raw", "-F", "qcow2", BEFORE, top));
        }
        narrator.check(
                identical, "all " + volume.replicaCount() + " replicas are identical, and hold what the client reads");
    }

    /** The copy is longer than the image, so the first difference is where the image ends. */
    private boolean startsWithImage(String copy) throws IOException {
        return Files.mismatch(workspace.file(IMAGE), workspace.file(copy)) == FILE_SYSTEM_SIZE.bytes();
    }
}
