package dev.holdfast.agent.qemu;

import dev.holdfast.host.process.Deadline;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnresolvedAddressException;

/** A TCP or Unix connection with deadlines, which the JDK's blocking Unix sockets lack. Closing it ends any wait at once. */
public final class TimedSocket implements Channel, Closeable {
    private final SocketChannel channel;
    private final Selector selector;
    private final ByteBuffer received = ByteBuffer.allocate(4096).flip();

    private TimedSocket(SocketChannel channel, Selector selector) {
        this.channel = channel;
        this.selector = selector;
    }

    public static TimedSocket connect(SocketAddress address, Deadline deadline) throws IOException {
        boolean unix = address instanceof UnixDomainSocketAddress;
        TimedSocket connection = new TimedSocket(
                unix ? SocketChannel.open(StandardProtocolFamily.UNIX) : SocketChannel.open(), Selector.open());
        try {
            connection.channel.configureBlocking(false);
            if (!unix) {
                connection.channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
            }
            connection.channel.connect(address);
            while (!connection.channel.finishConnect()) {
                connection.await(SelectionKey.OP_CONNECT, deadline);
            }
            return connection;
        } catch (IOException | UnresolvedAddressException e) {
            connection.close();
            throw e instanceof IOException failure ? failure : new IOException("The host's name does not resolve.", e);
        }
    }

    @Override
    public void write(byte[] bytes, Deadline deadline) throws IOException {
        ByteBuffer out = ByteBuffer.wrap(bytes);
        channel.write(out);
        while (out.hasRemaining()) {
            await(SelectionKey.OP_WRITE, deadline);
            channel.write(out);
        }
    }

    @Override
    public ByteBuffer read(int count, Deadline deadline) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(count);
        while (bytes.hasRemaining()) {
            awaitInput(deadline);
            bytes.put(received.get());
        }
        return bytes.flip();
    }

    public byte[] readLine(Deadline deadline) throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        while (true) {
            awaitInput(deadline);
            byte next = received.get();
            if (next == '\n') {
                return line.toByteArray();
            }
            line.write(next);
        }
    }

    /** Reads before it looks at the clock, so that a pause of the agent's own is not taken for the peer's silence. */
    void awaitInput(Deadline deadline) throws IOException {
        while (!received.hasRemaining()) {
            int count;
            try {
                count = channel.read(received.clear());
            } finally {
                received.flip();
            }
            if (count < 0) {
                throw new EOFException("The connection was closed.");
            }
            if (count == 0) {
                await(SelectionKey.OP_READ, deadline);
            }
        }
    }

    private void await(int operation, Deadline deadline) throws IOException {
        if (deadline.passed()) {
            throw new SocketTimeoutException("No answer in time.");
        }
        try {
            channel.register(selector, operation);
            selector.select(Math.max(1, deadline.left().toMillis()));
            selector.selectedKeys().clear();
        } catch (ClosedSelectorException | CancelledKeyException e) {
            throw new IOException("The connection was given up.", e);
        }
    }

    @Override
    public void close() throws IOException {
        try (channel) {
            selector.close();
        }
    }
}
