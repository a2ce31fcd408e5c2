package system.harness;

import dev.holdfast.commands.value.Size;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/** A file system of its own at a directory of the sandbox, which a test can fill or cut the power of. */
public final class SmallDisk implements AutoCloseable {
    /** EXT4_IOC_SHUTDOWN with the flag that discards the journal too. */
    private static final String SHUT_DOWN =
            "open(my $disk, '<', $ARGV[0]) or die $!; my $flag = pack('L', 2); ioctl($disk, 0x8004587D, $flag) or die $!";

    private final Sandbox sandbox;
    private final Path directory;
    private final Path image;

    private SmallDisk(Sandbox sandbox, Path directory) {
        this.sandbox = sandbox;
        this.directory = directory;
        this.image = sandbox.root().resolve(directory.getFileName() + ".img");
        Unchecked.run(() -> Files.createDirectories(directory));
    }

    public static boolean isPossible() {
        return Files.isWritable(Path.of("/dev/loop-control"));
    }

    public static SmallDisk inMemory(Sandbox sandbox, Path directory) {
        return inMemory(sandbox, directory, 64);
    }

    public static SmallDisk inMemory(Sandbox sandbox, Path directory, int mebibytes) {
        SmallDisk disk = new SmallDisk(sandbox, directory);
        sandbox.run("mount", "-t", "tmpfs", "-o", "size=" + mebibytes + "m,mode=755", "tmpfs", directory);
        return disk;
    }

    public static SmallDisk ext4(Sandbox sandbox, Path directory) {
        SmallDisk disk = new SmallDisk(sandbox, directory);
        sandbox.run("mkfs.ext4", "-q", "-T", "default", disk.image, "512M");
        disk.mount();
        return disk;
    }

    /** An ext4 that takes only the space of its files, and stays until the sandbox closes. */
    public static SmallDisk sparse(Sandbox sandbox, Path directory, Size size) {
        SmallDisk disk = new SmallDisk(sandbox, directory);
        sandbox.run(
                "mkfs.ext4",
                "-q",
                "-N",
                "65536",
                "-J",
                "size=16",
                "-O",
                "sparse_super2,^resize_inode",
                "-E",
                "assume_storage_prezeroed=1",
                disk.image,
                size.bytes() / 1024 + "K");
        sandbox.unmountAtEnd(directory);
        disk.mount();
        return disk;
    }

    public void fill() {
        sandbox.start(List.of("dd", "if=/dev/zero", "of=" + ballast(), "bs=1M")).awaitExit();
    }

    public void makeRoom() {
        FileTree.delete(ballast());
    }

    /** Of an ext4: all that was not synced is lost. */
    public void cutPower() {
        sandbox.run("perl", "-e", SHUT_DOWN, directory);
    }

    /** From a copy, because another test's mount namespace may have inherited the dead mount, and would share it. */
    public void mountAgain() {
        unmount();
        Path copy = Path.of(image + ".next");
        sandbox.run("cp", "--sparse=always", image, copy);
        Unchecked.run(() -> Files.move(copy, image, StandardCopyOption.REPLACE_EXISTING));
        mount();
    }

    /** The sandbox knows PostgreSQL by its directory, which it loses with the mount. */
    @Override
    public void close() {
        sandbox.processes().stream().filter(pid -> pid.worksIn(directory)).forEach(Pid::quit);
        unmount();
    }

    private void unmount() {
        sandbox.run("umount", "--lazy", directory);
    }

    private void mount() {
        sandbox.run("mount", "-o", "loop,commit=600,discard", image, directory);
    }

    private Path ballast() {
        return directory.resolve("ballast");
    }
}
