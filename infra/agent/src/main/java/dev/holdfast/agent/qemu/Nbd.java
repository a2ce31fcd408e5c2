package dev.holdfast.agent.qemu;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.process.Deadline;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** As much of an NBD client as it takes to list exports, learn a size, have a flush confirmed, and send requests that carry no data. */
public final class Nbd {
    private static final long GREETING_MAGIC = 0x4e42444d41474943L;
    private static final long OPTION_MAGIC = 0x49484156454f5054L;
    private static final int REQUEST_MAGIC = 0x25609513;
    private static final int FIXED_NEWSTYLE = 1;
    private static final int OPT_ABORT = 2;
    private static final int OPT_LIST = 3;
    private static final int OPT_STARTTLS = 5;
    private static final int OPT_INFO = 6;
    private static final int OPT_GO = 7;
    private static final int REP_ACK = 1;
    private static final short INFO_EXPORT = 0;
    private static final short CMD_DISC = 2;
    private static final short CMD_FLUSH = 3;
    private static final Range NO_RANGE = new Range(0, 0);
    private static final int MAX_REPLY_BYTES = 1 << 16;

    /** The server answered, and the answer was that the flush failed. */
    public static final class FlushFailedException extends IOException {
        private static final long serialVersionUID = 1L;

        FlushFailedException(int errno) {
            super("The flush failed with error " + errno + ".");
        }

        public FlushFailedException(QmpException refusal) {
            super("The layer cannot be flushed: " + refusal.getMessage(), refusal);
        }
    }

    /** A request about a range, which carries no data. */
    public enum RangeCommand {
        TRIM(4),
        /** QEMU copies the range into the exported layer, from the layers beneath it. It takes at most 32 MiB. */
        CACHE(5);

        private final short code;

        RangeCommand(int code) {
            this.code = (short) code;
        }
    }

    public record Range(long offset, int length) {}

    /** Where a server is, and the file with the key for it if it is spoken to by TLS. */
    public record Peer(SocketAddress address, @Nullable Path keyFile) {
        public static Peer at(Path socket) {
            return new Peer(UnixDomainSocketAddress.of(socket), null);
        }

        public static Peer of(Endpoint endpoint) throws IOException {
            return new Peer(
                    new InetSocketAddress(endpoint.host(), endpoint.port()),
                    endpoint.needsTls() ? NbdTls.keyFileFor(endpoint) : null);
        }
    }

    private Channel connection;
    private final Deadline deadline;

    private Nbd(TimedSocket connection, Peer server, Deadline deadline) throws IOException {
        this.connection = connection;
        this.deadline = deadline;
        if (connection.read(18, deadline).getLong() != GREETING_MAGIC) {
            throw new IOException("What answers there is no NBD server.");
        }
        connection.write(ByteBuffer.allocate(4).putInt(FIXED_NEWSTYLE).array(), deadline);
        Path keyFile = server.keyFile();
        if (keyFile != null) {
            option(OPT_STARTTLS, new byte[0]);
            this.connection = PskChannel.over(connection, keyFile, deadline);
        }
    }

    public static Set<String> exports(Peer server, Deadline deadline) throws IOException {
        try (TimedSocket connection = TimedSocket.connect(server.address(), deadline)) {
            Nbd nbd = new Nbd(connection, server, deadline);
            Set<String> names = new HashSet<>();
            for (ByteBuffer reply : nbd.option(OPT_LIST, new byte[0])) {
                int length = reply.remaining() < 4 ? -1 : reply.getInt();
                if (length < 0 || length > reply.remaining()) {
                    throw new IOException("The server's list of exports is malformed.");
                }
                names.add(UTF_8.decode(reply.slice(4, length)).toString());
            }
            nbd.option(OPT_ABORT, new byte[0]);
            return names;
        }
    }

    public static Size size(Peer server, String export, Deadline deadline) throws IOException {
        try (TimedSocket connection = TimedSocket.connect(server.address(), deadline)) {
            Nbd nbd = new Nbd(connection, server, deadline);
            List<ByteBuffer> replies = nbd.option(OPT_INFO, naming(export));
            nbd.option(OPT_ABORT, new byte[0]);
            return replies.stream()
                    .filter(reply -> reply.remaining() >= 10 && reply.getShort(0) == INFO_EXPORT)
                    .map(reply -> new Size(reply.getLong(2)))
                    .findFirst()
                    .orElseThrow(() -> new IOException("The server gave no size."));
        }
    }

    /** Whether a process that is starting serves this export yet. */
    public static boolean serves(Path socket, String export) {
        try {
            size(Peer.at(socket), export, Deadline.in(Duration.ofSeconds(1)));
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    /** The only proof of a flush: {@code quit} and {@code blockdev-del} succeed even when theirs fails. */
    public static void flush(Peer server, String export, Deadline deadline) throws IOException {
        send(server, export, RangeCommand.TRIM, List.of(), deadline);
    }

    /** Stops at the first range that fails, and then flushes. Returns that range's error number, or else 0. */
    public static int send(Peer server, String export, RangeCommand command, List<Range> ranges, Deadline deadline)
            throws IOException {
        try (TimedSocket connection = TimedSocket.connect(server.address(), deadline)) {
            Nbd nbd = new Nbd(connection, server, deadline);
            nbd.option(OPT_GO, naming(export));
            int errno = 0;
            for (int index = 0; index < ranges.size() && errno == 0; index++) {
                errno = nbd.exchange(request(command.code, ranges.get(index)));
            }
            int flushErrno = nbd.exchange(request(CMD_FLUSH, NO_RANGE));
            nbd.connection.write(request(CMD_DISC, NO_RANGE), deadline);
            if (flushErrno != 0) {
                throw new FlushFailedException(flushErrno);
            }
            return errno;
        }
    }

    private int exchange(byte[] request) throws IOException {
        connection.write(request, deadline);
        return connection.read(16, deadline).getInt(4);
    }

    private List<ByteBuffer> option(int option, byte[] data) throws IOException {
        connection.write(
                ByteBuffer.allocate(16 + data.length)
                        .putLong(OPTION_MAGIC)
                        .putInt(option)
                        .putInt(data.length)
                        .put(data)
                        .array(),
                deadline);
        List<ByteBuffer> replies = new ArrayList<>();
        while (true) {
            ByteBuffer header = connection.read(20, deadline);
            int type = header.getInt(12);
            int length = header.getInt(16);
            if (length < 0 || length > MAX_REPLY_BYTES) {
                throw new IOException("The server's reply is malformed.");
            }
            ByteBuffer body = connection.read(length, deadline);
            if (type < 0) {
                throw new IOException("The server refused: " + UTF_8.decode(body));
            }
            if (type == REP_ACK) {
                return replies;
            }
            replies.add(body);
        }
    }

    private static byte[] naming(String export) {
        byte[] name = export.getBytes(UTF_8);
        return ByteBuffer.allocate(6 + name.length)
                .putInt(name.length)
                .put(name)
                .array();
    }

    private static byte[] request(short command, Range range) {
        return ByteBuffer.allocate(28)
                .putInt(REQUEST_MAGIC)
                .putShort((short) 0)
                .putShort(command)
                .putLong(0)
                .putLong(range.offset())
                .putInt(range.length())
                .array();
    }
}
