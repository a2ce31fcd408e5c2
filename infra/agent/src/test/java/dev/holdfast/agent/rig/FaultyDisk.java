package dev.holdfast.agent.rig;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.holdfast.api.json.Json;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Puts a FUSE file over a replica's layer, so that the real replica server gets its errors and delays from the kernel.
 * The replica is first filled with {@link #PATTERN}, because the file cannot grow.
 */
public final class FaultyDisk implements Closeable {
    public static final int PATTERN = 7;

    public enum Trouble {
        /** Writes do not end. */
        HUNG,
        /** Each write takes half a second. */
        SLOW,
        /** The sector at 1 MiB of the volume cannot be read until it has been written. */
        BAD_SECTOR,
        /** The next flush fails, and later ones pass. */
        ONE_BAD_FLUSH
    }

    private final Path directory;
    private final Path layer;
    private final Process server;
    private final Process mount;

    public FaultyDisk(Volume volume, Volume.Replica replica, Path scratch) throws IOException {
        directory = Files.createTempDirectory(scratch, "disk");
        layer = replica.layer();
        Programs.succeed("qemu-io", "-c", "write -P %d 0 %d".formatted(PATTERN, volume.size.bytes()), layer.toString());
        Files.copy(layer, directory.resolve("data"));
        long badOffset = offsetInFile(1 << 20);
        server = start(
                "server",
                "nbdkit",
                "--foreground",
                "--unix=socket",
                "--pidfile=server.pid",
                "eval",
                "thread_model=echo parallel",
                "get_size=stat -c %s data",
                "pread=[ -e BAD_SECTOR -a $4 -le %d -a $(($4 + $3)) -gt %d ] && echo EIO >&2 && exit 1\n"
                                .formatted(badOffset, badOffset)
                        + "dd if=data skip=$4 count=$3 bs=64k iflag=skip_bytes,count_bytes status=none",
                "pwrite=while [ -e HUNG ]; do sleep 0.1; done; [ -e SLOW ] && sleep 0.5\n"
                        + "[ $4 -le %d -a $(($4 + $3)) -gt %d ] && rm -f BAD_SECTOR\n".formatted(badOffset, badOffset)
                        + "dd of=data seek=$4 bs=64k oflag=seek_bytes conv=notrunc status=none",
                "flush=if rm ONE_BAD_FLUSH 2>/dev/null; then echo EIO >&2; exit 1; fi");
        mount = start("mount", "nbdfuse", "--pidfile=mount.pid", layer.toString(), "--unix", "socket");
    }

    public static void assumeAvailable() {
        assumeTrue(
                Files.isWritable(Path.of("/dev/fuse")) && SmallDisk.canMount(),
                "Mounting a FUSE file takes /dev/fuse and root.");
    }

    public void begin(Trouble trouble) throws IOException {
        Files.createFile(directory.resolve(trouble.name()));
    }

    public boolean has(Trouble trouble) {
        return Files.exists(directory.resolve(trouble.name()));
    }

    public void end(Trouble trouble) throws IOException {
        Files.deleteIfExists(directory.resolve(trouble.name()));
    }

    private long offsetInFile(long offset) throws IOException {
        String map = Programs.run(
                        "qemu-img",
                        "map",
                        "--output=json",
                        "--start-offset=" + offset,
                        "--max-length=512",
                        layer.toString())
                .out();
        return Json.MAPPER.readTree(map).path(0).required("offset").asLong();
    }

    private Process start(String name, String... command) throws IOException {
        Path log = directory.resolve(name + ".log");
        Process process = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        Programs.eventually().until(() -> Files.exists(directory.resolve(name + ".pid")) || !process.isAlive());
        assertThat(process.isAlive()).as(Files.readString(log)).isTrue();
        return process;
    }

    @Override
    public void close() throws IOException {
        end(Trouble.HUNG);
        Programs.succeed("umount", "--lazy", layer.toString());
        Programs.answerOf(mount.destroyForcibly().onExit());
        server.destroy();
        Programs.answerOf(server.onExit());
    }
}
