package dev.holdfast.agent.qemu;

import dev.holdfast.engine.nbd.PskClient;
import dev.holdfast.host.process.Deadline;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.bouncycastle.tls.TlsClientProtocol;
import org.bouncycastle.tls.TlsException;

/** TLS with a pre-shared key, which the JDK lacks. It carries the agent's own handshakes and flushes, and no volume's data. */
final class PskChannel implements Channel {
    private static final int RECORD_HEADER_BYTES = 5;

    private final Channel connection;
    private final TlsClientProtocol tls = new TlsClientProtocol();

    private PskChannel(Channel connection) {
        this.connection = connection;
    }

    static Channel over(Channel connection, Path keyFile, Deadline deadline) throws IOException {
        PskChannel channel = new PskChannel(connection);
        try {
            channel.tls.connect(PskClient.withKeyIn(keyFile));
            channel.send(deadline);
            while (channel.tls.isHandshaking()) {
                channel.receive(deadline);
            }
        } catch (TlsException | EOFException e) {
            throw new IOException(
                    "The TLS handshake failed. The node may have another key for NBD, or have just stopped.", e);
        }
        return channel;
    }

    @Override
    public void write(byte[] bytes, Deadline deadline) throws IOException {
        tls.writeApplicationData(bytes, 0, bytes.length);
        send(deadline);
    }

    @Override
    public ByteBuffer read(int count, Deadline deadline) throws IOException {
        while (tls.getAvailableInputBytes() < count) {
            receive(deadline);
        }
        byte[] bytes = new byte[count];
        tls.readInput(bytes, 0, count);
        return ByteBuffer.wrap(bytes);
    }

    private void receive(Deadline deadline) throws IOException {
        byte[] header = take(RECORD_HEADER_BYTES, deadline);
        tls.offerInput(header);
        tls.offerInput(take(Short.toUnsignedInt(ByteBuffer.wrap(header).getShort(3)), deadline));
        send(deadline);
    }

    private byte[] take(int count, Deadline deadline) throws IOException {
        byte[] bytes = new byte[count];
        connection.read(count, deadline).get(bytes);
        return bytes;
    }

    private void send(Deadline deadline) throws IOException {
        byte[] bytes = new byte[tls.getAvailableOutputBytes()];
        tls.readOutput(bytes, 0, bytes.length);
        connection.write(bytes, deadline);
    }
}
