package dev.holdfast.backup;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/** The least that a client of NBD needs: the default export, simple replies, and one request at a time. */
final class NbdConnection implements Closeable {
    private static final long OPTION_MAGIC = 0x49484156454F5054L;
    private static final int FIXED_NEWSTYLE_NO_ZEROES = 3;
    private static final int EXPORT_NAME = 1;
    private static final int REQUEST_MAGIC = 0x25609513;
    private static final int REPLY_MAGIC = 0x67446698;
    private static final int ENOSPC = 28;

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
        if (offset + length > size) {
            throw new IOException("It has only " + size + " bytes");
        }
        send(ByteBuffer.allocate(28)
                .putInt(REQUEST_MAGIC)
                .putInt(command.code)
                .putLong(0)
                .putLong(offset)
                .putInt(length)
                .flip());
        if (command == Command.WRITE) {
            send(data);
        }
        ByteBuffer reply = receive(ByteBuffer.allocate(16));
        int error = reply.getInt(Integer.BYTES);
        if (reply.getInt(0) != REPLY_MAGIC || error != 0) {
            throw new IOException(
                    error == ENOSPC ? "No space left on device" : "Input/output error (NBD error " + error + ")");
        } else if (command == Command.READ) {
            receive(data);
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
