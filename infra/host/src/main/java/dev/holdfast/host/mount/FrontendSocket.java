package dev.holdfast.host.mount;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where an attachment is served on its node. */
public record FrontendSocket(String uri, Path socket) {
    private static final Pattern UNIX_URI = Pattern.compile("nbd\\+unix:///([\\w-]+)\\?socket=(/[\\w/.-]+)");

    static FrontendSocket of(MountSource source, String uri) {
        Matcher match = UNIX_URI.matcher(uri);
        if (!match.matches() || !match.group(1).equals(source.attachment().value())) {
            throw MountException.Kind.INVALID.exception(
                    Refusal.quote(uri) + " is not the URI of attachment " + source.attachment() + ".");
        }
        return new FrontendSocket(uri, Path.of(match.group(2)));
    }

    /** The volume's size in decimal bytes. The agent replaces the file once a larger size can be used. */
    public static Path sizeFile(Path socket) {
        return socket.resolveSibling("size");
    }

    /** Empty if the attachment has ended, or an agent of 0.3.0 made it. */
    public static Optional<Size> volumeSize(Path socket) {
        try {
            return Optional.of(
                    new Size(Long.parseLong(Files.readString(sizeFile(socket)).strip())));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw new MountException("read " + sizeFile(socket), e);
        }
    }

    /**
     * The export for mounts, since nbdfuse ignores a change of size. It is larger than any volume, fails I/O past the volume's
     * end, and zeroes what is trimmed, as the kernel expects of a loop device.
     */
    public static String growableExport(AttachmentId attachment) {
        return attachment + "-growable";
    }

    /** The mounter and the agent share no directory but the socket's, which goes with its attachment. */
    public static Path lossMark(Path socket) {
        return socket.resolveSibling("lost-writes");
    }

    String growableUri(AttachmentId attachment) {
        return "nbd+unix:///" + growableExport(attachment) + "?socket=" + socket;
    }

    boolean answers() {
        try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
            return channel.isConnected();
        } catch (IOException e) {
            return false;
        }
    }
}
