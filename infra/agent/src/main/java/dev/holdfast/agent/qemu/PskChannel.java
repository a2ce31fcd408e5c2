package dev.holdfast.agent.qemu;

import dev.holdfast.host.process.Deadline;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Vector;
import org.bouncycastle.tls.BasicTlsPSKIdentity;
import org.bouncycastle.tls.CipherSuite;
import org.bouncycastle.tls.NamedGroup;
import org.bouncycastle.tls.PSKTlsClient;
import org.bouncycastle.tls.ProtocolVersion;
import org.bouncycastle.tls.TlsClientProtocol;
import org.bouncycastle.tls.TlsException;
import org.bouncycastle.tls.crypto.impl.bc.BcTlsCrypto;

/** TLS with a pre-shared key, which the JDK lacks. It carries the agent's own handshakes and flushes, and no volume's data. */
final class PskChannel implements Channel {
    private static final int RECORD_HEADER_BYTES = 5;
    private static final BcTlsCrypto CRYPTO = new BcTlsCrypto(new SecureRandom());

    private final Channel connection;
    private final TlsClientProtocol tls = new TlsClientProtocol();

    private PskChannel(Channel connection) {
        this.connection = connection;
    }

    static Channel over(Channel connection, NbdTls.Key key, Deadline deadline) throws IOException {
        PskChannel channel = new PskChannel(connection);
        try {
            channel.tls.connect(new Client(key));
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

    /** One suite and one curve, the cheapest with forward secrecy, since each server is asked five times a second. */
    private static final class Client extends PSKTlsClient {
        Client(NbdTls.Key key) {
            super(CRYPTO, new BasicTlsPSKIdentity(key.identity(), HexFormat.of().parseHex(key.hex())));
        }

        @Override
        protected ProtocolVersion[] getSupportedVersions() {
            return ProtocolVersion.TLSv12.only();
        }

        @Override
        protected int[] getSupportedCipherSuites() {
            return new int[] {CipherSuite.TLS_ECDHE_PSK_WITH_CHACHA20_POLY1305_SHA256};
        }

        @Override
        @SuppressWarnings({"rawtypes", "JdkObsolete"})
        protected Vector<Integer> getSupportedGroups(Vector roles) {
            return new Vector<>(List.of(NamedGroup.x25519));
        }
    }
}
