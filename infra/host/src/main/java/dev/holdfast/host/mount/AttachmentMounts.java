package dev.holdfast.host.mount;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.process.DaemonThreads;
import dev.holdfast.host.process.Deadline;
import dev.holdfast.host.process.ProgramRunner;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;

/**
 * What has been mounted on an attachment that is about to end. The kernel caches writes above the attachment, where its own
 * flush does not reach. Devices and file systems belong to the whole machine, so this works from any mount namespace.
 */
public final class AttachmentMounts {
    /** A flush may take any time while writes complete. This is less than the 30 s for which the gate retries one. */
    private static final Duration STALLED = Duration.ofSeconds(20);

    /** With no request in flight, it is the machine that is slow, and not the volume. */
    private static final Duration SLOW_MACHINE = Duration.ofMinutes(1);

    private static final int OUT_OF_REACH = 3;

    /** Enough for those whose process ends meanwhile, and few enough where the mount is closed to all. */
    private static final int WAYS_PER_MOUNT = 32;

    /**
     * The ioctl is FS_IOC_SHUTDOWN. With no flags, ext4 and XFS hold all writers, flush, and fail every later call. The path may
     * lead anywhere by now, so the open directory has to be on the device.
     */
    private static final String SHUT_DOWN = """
            use Fcntl;
            sysopen my $directory, $ARGV[0], O_RDONLY | O_DIRECTORY or exit 3;
            (stat $directory)[0] == (stat $ARGV[1])[6] and chdir $directory or exit 3;
            system('sync', '--file-system', '.') == 0 or exit 1;
            my $flags = pack 'L', 0;
            ioctl $directory, 0x8004587D, $flags or die "The file system was synced, but not shut down: $!\\n";
            """;

    private final List<LoopDevice> loops;

    public AttachmentMounts(AttachmentId attachment) {
        loops = LoopDevice.all().stream()
                .filter(loop -> loop.source().attachment().equals(attachment))
                .toList();
    }

    /** Whether a device on this socket has been closed with writes that it could not flush. */
    public static boolean haveLostWrites(Path socket) {
        return Files.exists(FrontendSocket.lossMark(socket));
    }

    /**
     * Flushes all that it can, and returns only if no write that the kernel has accepted, or will accept, is lost. A file system
     * stays mounted and gives errors: without it, its users would silently write to the directory beneath. {@code progress} gets how much has been
     * written meanwhile.
     */
    public void shutDown(Consumer<Size> progress) {
        whileWritesComplete(
                () -> loops.stream().filter(loop -> !loop.readOnly()).forEach(AttachmentMounts::shutDown), progress);
    }

    /** Unmounts what this mount namespace has, and takes the devices away. Whatever is in use stays as it is. */
    public void unmount() {
        whileWritesComplete(
                () -> loops.stream().map(LoopDevice::source).distinct().forEach(AttachmentMounts::unmount),
                written -> {});
    }

    private static void shutDown(LoopDevice loop) {
        List<Path> ways = Holders.mounts(loop::carries).stream()
                .flatMap(seen -> seen.paths().stream().limit(WAYS_PER_MOUNT))
                .toList();
        for (Path way : ways) {
            ProgramRunner.Result result = MountTools.attempt("perl", "-e", SHUT_DOWN, way, loop.device());
            if (result.status() == 0) {
                loop.flush();
                return;
            } else if (result.status() != OUT_OF_REACH) {
                throw MountTools.failure("perl", result);
            }
        }
        String holder = Holders.of(loop).orElse(null);
        if (loop.isClaimed()) {
            // The one way to a file system that has no path, and the one that needs no rights.
            MountTools.run("sync");
        }
        loop.flush();
        if (holder != null) {
            throw MountException.Kind.NOT_READY.exception(
                    "Volume " + loop.source().name() + " was synced, but is still " + holder + ".");
        }
    }

    private static void unmount(MountSource source) {
        List<Path> points = new ArrayList<>(MountedVolume.all(source).stream()
                .map(mounted -> mounted.mount().point())
                .toList());
        Collections.reverse(points);
        try (Mounter mounter = new Mounter(LoopDevices.directoryOf(source))) {
            mounter.unmountAll(source.volume(), points);
        }
    }

    /** Work that is given up goes on until the caller ends the attachment, which fails its I/O. */
    private void whileWritesComplete(Runnable work, Consumer<Size> progress) {
        if (loops.isEmpty()) {
            return;
        }
        long start = writtenBytes();
        CompletableFuture<Void> result = CompletableFuture.runAsync(work, DaemonThreads.executor("mounts"));
        while (!result.isDone()) {
            long before = writtenBytes();
            progress.accept(new Size(before - start));
            Deadline.Condition<RuntimeException> advanced = () -> result.isDone() || writtenBytes() != before;
            if (!Deadline.in(STALLED).poll(advanced)
                    && (loops.stream().anyMatch(LoopDevice::hasRequestsInFlight)
                            || !Deadline.in(SLOW_MACHINE).poll(advanced))) {
                throw MountException.Kind.FAILED.exception(
                        "The flush of volume " + loops.get(0).source().name() + " has stalled.");
            }
        }
        try {
            result.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof MountException cause ? cause : e;
        }
    }

    private long writtenBytes() {
        return loops.stream().mapToLong(LoopDevice::writtenBytes).sum();
    }
}
