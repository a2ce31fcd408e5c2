package system.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A blocking NBD client with one request in flight, so that its user knows exactly what has been acknowledged. */
public final class NbdClient implements AutoCloseable {
    private static final Pattern UNIX_URI = Pattern.compile("nbd\\+unix:///([^?]*)\\?socket=(.+)");
    private static final long OPTION_MAGIC = 0x49484156454f5054L;
    private static final int FIXED_NEWSTYLE_WITHOUT_ZEROES = 3;
    private static final int OPTION_EXPORT_NAME = 1;
    private static final int REQUEST_MAGIC = 0x25609513;
    private static final int REPLY_MAGIC = 0x67446698;
    private static final short READ = 0;
    private static final short WRITE = 1;
    private static final short DISCONNECT = 2;
    private static final short FLUSH = 3;

    private final SocketChannel channel;
    private final long sizeBytes;
    private long cookie;

    private NbdClient(SocketChannel channel, String export) throws IOException {
        this.channel = channel;
        if (receive(18).getLong(8) != OPTION_MAGIC) {
            throw new IOException("The server does not speak newstyle NBD.");
        }
        byte[] name = export.getBytes(UTF_8);
        send(ByteBuffer.allocate(20 + name.length)
                .putInt(FIXED_NEWSTYLE_WITHOUT_ZEROES)
                .putLong(OPTION_MAGIC)
                .putInt(OPTION_EXPORT_NAME)
                .putInt(name.length)
                .put(name)
                .flip());
        sizeBytes = receive(10).getLong();
    }

    /** Opens an attachment's URI. */
    public static NbdClient open(String uri) throws IOException {
        Matcher match = UNIX_URI.matcher(uri);
        if (!match.matches()) {
            throw new IllegalArgumentException(uri + " is no NBD URI of a Unix socket.");
        }
        SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(match.group(2)));
        try {
            return new NbdClient(channel, match.group(1));
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    public long sizeBytes() {
        return sizeBytes;
    }

    public ByteBuffer read(long offset, int length) throws IOException {
        request(READ, offset, length);
        awaitReply("read at " + offset);
        return receive(length);
    }

    public void write(long offset, ByteBuffer data) throws IOException {
        request(WRITE, offset, data.remaining());
        send(data);
        awaitReply("write at " + offset);
    }

    /** Sends them all before it waits for any, so that they are in flight together. */
    public void writeTogether(long offset, List<ByteBuffer> versions) throws IOException {
        for (ByteBuffer data : versions) {
            request(WRITE, offset, data.remaining());
            send(data.duplicate());
        }
        for (int left = versions.size(); left > 0; left--) {
            if (receive(16).getInt(4) != 0) {
                throw new IOException("A write at " + offset + " failed.");
            }
        }
    }

    public void flush() throws IOException {
        request(FLUSH, 0, 0);
        awaitReply("flush");
    }

    @Override
    public void close() throws IOException {
        try (channel) {
            request(DISCONNECT, 0, 0);
        }
    }

    private void request(short type, long offset, int length) throws IOException {
        send(ByteBuffer.allocate(28)
                .putInt(REQUEST_MAGIC)
                .putShort((short) 0)
                .putShort(type)
                .putLong(++cookie)
                .putLong(offset)
                .putInt(length)
                .flip());
    }

    private void awaitReply(String what) throws IOException {
        ByteBuffer reply = receive(16);
        if (reply.getInt(0) != REPLY_MAGIC || reply.getLong(8) != cookie) {
            throw new IOException("The reply to the " + what + " is garbled.");
        }
        if (reply.getInt(4) != 0) {
            throw new IOException("The " + what + " failed with error " + reply.getInt(4) + ".");
        }
    }

    private void send(ByteBuffer bytes) throws IOException {
        while (bytes.hasRemaining()) {
            channel.write(bytes);
        }
    }

    private ByteBuffer receive(int length) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(length);
        while (bytes.hasRemaining()) {
            if (channel.read(bytes) < 0) {
                throw new EOFException("The server closed the connection.");
            }
        }
        return bytes.flip();
    }
}
