package dev.holdfast.kubernetes.boot;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.host.startup.SettingException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The path that the driver listens on. */
record SocketFile(Path path) {
    private static final int PATH_BYTES = 107;
    private static final Pattern ENDPOINT = Pattern.compile("(?i:unix://(.+)|unix:(/.+)|(/.+))");

    static SocketFile parse(String endpoint) {
        Matcher match = ENDPOINT.matcher(endpoint.strip());
        if (!match.matches()) {
            throw new SettingException(
                    Refusal.quote(endpoint) + " is not a Unix socket. Write it like unix:///run/holdfast/csi.sock.");
        }
        Path path = Path.of(match.replaceFirst("$1$2$3")).toAbsolutePath().normalize();
        if (path.toString().getBytes(UTF_8).length > PATH_BYTES) {
            throw new SettingException(
                    "A socket's path has at most " + PATH_BYTES + " bytes. Choose a shorter --endpoint.");
        }
        return new SocketFile(path);
    }

    /** Netty would unlink whatever is there. Only a socket that nobody listens on may go. */
    void makeRoom() {
        try {
            if (Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
                if (!Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS)
                                .isOther()
                        || isListenedOn()) {
                    throw new SettingException(path + " is in use, or is not a socket. Choose another --endpoint.");
                }
                Files.delete(path);
            }
            Files.createDirectories(Objects.requireNonNull(path.getParent()));
        } catch (IOException e) {
            throw new SettingException("Cannot listen on " + path + ": " + e + ".", e);
        }
    }

    private boolean isListenedOn() throws IOException {
        try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(path))) {
            return channel.isConnected();
        } catch (ConnectException e) {
            return false;
        }
    }
}
