package dev.holdfast.host.mount;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.refusal.Refusal;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where an attachment is served on its node. */
public record FrontendSocket(String uri, Path socket) {
    private static final Pattern UNIX_URI = Pattern.compile("nbd\\+unix:///([\\w-]+)\\?socket=(/[\\w/.-]+)");

    /**
     * The kernel zeroes a range of a loop device by punching a hole, nbdfuse sends that as TRIM, and the engine drops
     * TRIM. A file system would then find old bytes where it had written zeroes. So nbdfuse talks through this relay,
     * which turns each TRIM (4) into WRITE_ZEROES (6), and passes everything else as it is. It takes nbdfuse with it
     * when the gate goes, or a mount that can never work again would look alive until its next request.
     */
    private static final String RELAY = """
            use strict;
            use IO::Socket::UNIX;
            $0 = "holdfast-relay $ARGV[0]";
            my $gate = IO::Socket::UNIX->new(Peer => $ARGV[0]) or die "Cannot connect to $ARGV[0]: $!\\n";
            my $nbdfuse = getppid;
            my $replies = fork // die "fork: $!\\n";
            my $buffer = '';
            sub fill {
                return if sysread $_[0], $buffer, 1 << 18, length $buffer;
                kill 'KILL', $nbdfuse if $replies and getppid == $nbdfuse;
                exit;
            }
            sub pass {
                my ($from, $to, $count) = @_;
                while ($count > 0) {
                    fill $from unless length $buffer;
                    my $sent = syswrite $to, $buffer, $count or exit;
                    substr $buffer, 0, $sent, '';
                    $count -= $sent;
                }
            }
            END { shutdown $gate, 2 if $gate; shutdown STDIN, 2 }
            pass $gate, *STDOUT, 1 << 30 while $replies;
            pass *STDIN, $gate, 4;
            while (1) {
                fill *STDIN while length $buffer < 16;
                if (substr($buffer, 0, 8) eq 'IHAVEOPT') {
                    pass *STDIN, $gate, 16 + unpack 'x12 N', $buffer;
                    next;
                }
                fill *STDIN while length $buffer < 28;
                my ($magic, $type, $length) = unpack 'N x2 n x16 N', $buffer;
                die "Not an NBD request.\\n" unless $magic == 0x25609513;
                substr $buffer, 6, 2, pack 'n', 6 if $type == 4;
                pass *STDIN, $gate, 28 + ($type == 1 ? $length : 0);
            }
            """;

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

    boolean answers() {
        try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
            return channel.isConnected();
        } catch (IOException e) {
            return false;
        }
    }

    List<String> relay() {
        return List.of("perl", "-e", RELAY, socket.toString());
    }
}
