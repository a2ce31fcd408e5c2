package dev.holdfast.backup;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The least that a client of NBD needs: the default export, and simple replies. A write is not waited for, so a later request may report its error. */
final class NbdConnection implements Closeable {
    private static final long OPTION_MAGIC = 0x49484156454F5054L;
    private static final int FIXED_NEWSTYLE_NO_ZEROES = 3;
    private static final int EXPORT_NAME = 1;
    private static final int REQUEST_MAGIC = 0x25609513;
    private static final int REPLY_MAGIC = 0x67446698;
    private static final int ENOSPC = 28;
    /** As many as QEMU works on at a time. */
    private static final int MAX_UNANSWERED = 16;

    enum Command {
        READ(0),
        WRITE(1),
        FLUSH(3),
        WRITE_ZEROES(6);

        private final int code;

        Command(int code) {
            this.code = code;
        }
    }

    private final SocketChannel channel;
    private final long size;
    /** The end of each, by its offset, which is also its cookie. */
    private final NavigableMap<Long, Long> unanswered = new TreeMap<>();

    /** Once a write is lost, no flush may succeed. */
    private @Nullable IOException failure;

    NbdConnection(SocketChannel channel) throws IOException {
        this.channel = channel;
        if (receive(ByteBuffer.allocate(18)).getLong(Long.BYTES) != OPTION_MAGIC) {
            throw new IOException("The server does not speak NBD");
        }
        send(ByteBuffer.allocate(20)
                .putInt(FIXED_NEWSTYLE_NO_ZEROES)
                .putLong(OPTION_MAGIC)
                .putInt(EXPORT_NAME)
                .putInt(0)
                .flip());
        size = receive(ByteBuffer.allocate(10)).getLong(0);
    }

    /** {@code data} is sent with a write, and filled by a read. */
    void request(Command command, long offset, int length, ByteBuffer data) throws IOException {
        if (failure != null) {
            throw failure;
        } else if (offset + length > size) {
            throw new IOException("It has only " + size + " bytes");
        }
        while (!unanswered.isEmpty() && (command != Command.WRITE || mustWait(offset, length))) {
            awaitAnswer();
        }
        send(ByteBuffer.allocate(28)
                .putInt(REQUEST_MAGIC)
                .putInt(command.code)
                .putLong(offset)
                .putLong(offset)
                .putInt(length)
                .flip());
        unanswered.put(offset, offset + length);
        if (command == Command.WRITE) {
            send(data);
            return;
        }
        awaitAnswer();
        if (command == Command.READ) {
            receive(data);
        }
    }

    /** The server may reorder writes, so those that overlap are not sent together. */
    private boolean mustWait(long offset, int length) {
        Map.Entry<Long, Long> before = unanswered.lowerEntry(offset + length);
        return unanswered.size() == MAX_UNANSWERED || (before != null && before.getValue() > offset);
    }

    private void awaitAnswer() throws IOException {
        ByteBuffer reply = receive(ByteBuffer.allocate(16));
        int error = reply.getInt(Integer.BYTES);
        if (reply.getInt(0) != REPLY_MAGIC || unanswered.remove(reply.getLong(Long.BYTES)) == null || error != 0) {
            failure = new IOException(
                    error == ENOSPC ? "No space left on device" : "Input/output error (NBD error " + error + ")");
            throw failure;
        }
    }

    private void send(ByteBuffer bytes) throws IOException {
        while (bytes.hasRemaining()) {
            channel.write(bytes);
        }
    }

    private ByteBuffer receive(ByteBuffer into) throws IOException {
        while (into.hasRemaining()) {
            if (channel.read(into) < 0) {
                throw new EOFException("qemu-nbd has ended");
            }
        }
        return into;
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
