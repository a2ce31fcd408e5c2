package dev.holdfast.host.mount;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.IOUtils;

/**
 * A file beside an attachment's socket, by which {@code volume mount} asks the agent to grow its file system after each
 * expansion. It names the mount namespace to do that in. Its lock keeps the agent's work apart from a mount or an unmount.
 *
 * <p>A process loses the lock when it closes any channel to the file, so each process uses a request in one thread at a time.
 */
public record GrowthRequest(Path socket) {
    private static final int MAX_BYTES = 8192;

    /** Why the file system at {@code point} does not fill its volume. */
    public record Obstacle(Path point, String detail) {}

    public boolean exists() {
        return Files.exists(file());
    }

    /** Grows the device and its file system to the volume's size. It does nothing if the volume is not mounted, or has that size. */
    public Optional<Obstacle> fulfil(AttachmentId attachment) throws IOException {
        if (!Files.isWritable(file())) {
            return withoutRights(attachment);
        }
        try (FileChannel channel = lock().orElse(null)) {
            if (channel == null) {
                return Optional.empty();
            }
            String view = new String(Channels.newInputStream(channel).readNBytes(MAX_BYTES), UTF_8);
            return LoopDevice.of(attachment).stream()
                    .flatMap(loop -> grow(loop, view).stream())
                    .findFirst();
        }
    }

    void write() throws IOException {
        Files.writeString(file(), Holders.view("self"));
    }

    /** Waits for the lock, which lasts until the channel is closed. Empty if there is no request, or the attachment has ended. */
    Optional<FileChannel> lock() {
        FileChannel channel = null;
        try {
            channel = FileChannel.open(file(), StandardOpenOption.READ, StandardOpenOption.WRITE);
            channel.lock();
            return Optional.of(channel);
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            IOUtils.closeQuietly(channel);
            throw new MountException("lock " + file(), e);
        }
    }

    /** It enters no namespace but the requester's. Another may be a container's, whose programs must not be run as root. */
    private Optional<Obstacle> grow(LoopDevice loop, String view) {
        List<Holders.Seen> seen = Holders.mounts(loop::carries).stream()
                .filter(each ->
                        each.pids().stream().anyMatch(pid -> Holders.view(pid).equals(view)))
                .toList();
        if (seen.isEmpty()) {
            return Optional.empty();
        }
        List<Mount> mounts = seen.stream().map(Holders.Seen::mount).toList();
        List<String> entry = view.equals(Holders.view("self"))
                ? List.of()
                : List.of("nsenter", "--target", seen.get(0).pids().get(0), "--mount", "--root");
        Path point = mounts.get(0).point();
        try {
            FrontendSocket.volumeSize(socket).ifPresent(loop::enlarge);
            return FileSystemResizer.grow(loop, mounts, entry).map(detail -> new Obstacle(point, detail));
        } catch (MountException e) {
            return Optional.of(new Obstacle(point, String.valueOf(e.getMessage())));
        }
    }

    private Optional<Obstacle> withoutRights(AttachmentId attachment) {
        Size size = FrontendSocket.volumeSize(socket).orElse(Size.ZERO);
        return MountedVolume.all().stream()
                .filter(mounted -> mounted.source().attachment().equals(attachment) && size.exceeds(mounted.size()))
                .findFirst()
                .map(
                        mounted -> new Obstacle(
                                mounted.mount().point(),
                                "The file system of " + mounted.source().name() + " has not grown to " + size
                                        + ", because the agent is not root. Repeat 'holdfast volume mount' as root, which grows it in place."));
    }

    private Path file() {
        return socket.resolveSibling("growth-request");
    }
}
