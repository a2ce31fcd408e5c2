package dev.holdfast.engine.nbd;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Vector;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bouncycastle.tls.AbstractTlsClient;
import org.bouncycastle.tls.AlertDescription;
import org.bouncycastle.tls.BasicTlsPSKExternal;
import org.bouncycastle.tls.CipherSuite;
import org.bouncycastle.tls.NamedGroup;
import org.bouncycastle.tls.PRFAlgorithm;
import org.bouncycastle.tls.ProtocolVersion;
import org.bouncycastle.tls.TlsAuthentication;
import org.bouncycastle.tls.TlsFatalAlert;
import org.bouncycastle.tls.TlsPSKExternal;
import org.bouncycastle.tls.crypto.TlsCrypto;
import org.bouncycastle.tls.crypto.impl.jcajce.JcaTlsCryptoProvider;

/**
 * One TLS 1.3 handshake with a pre-shared key. The JDK has none, and so neither has Netty's TLS handler. Bouncy Castle speaks the
 * protocol, and the JDK encrypts, since only that uses the processor's AES instructions.
 */
@SuppressWarnings({"rawtypes", "JdkObsolete"})
public final class PskClient extends AbstractTlsClient {
    private static final TlsCrypto CRYPTO = new JcaTlsCryptoProvider().create(new SecureRandom());
    private static final Pattern LINE = Pattern.compile("([^:\\s]+):((?:\\p{XDigit}{2})+)\\s*");

    private final String identity;
    private final byte[] key;

    private PskClient(String identity, byte[] key) {
        super(CRYPTO);
        this.identity = identity;
        this.key = key;
    }

    /** The file has one line, {@code identity:hex}, as for QEMU. */
    public static PskClient withKeyIn(Path file) throws IOException {
        Matcher line = LINE.matcher(Files.readString(file));
        if (!line.matches()) {
            throw new IOException(file + " holds no key.");
        }
        return new PskClient(line.group(1), HexFormat.of().parseHex(line.group(2)));
    }

    @Override
    public Vector<TlsPSKExternal> getExternalPSKs() {
        return new Vector<>(List.of(new BasicTlsPSKExternal(
                identity.getBytes(UTF_8), CRYPTO.createSecret(key), PRFAlgorithm.tls13_hkdf_sha256)));
    }

    /** Only a server that lacks the key would offer a certificate. */
    @Override
    public TlsAuthentication getAuthentication() throws IOException {
        throw new TlsFatalAlert(AlertDescription.handshake_failure);
    }

    @Override
    protected ProtocolVersion[] getSupportedVersions() {
        return ProtocolVersion.TLSv13.only();
    }

    @Override
    protected int[] getSupportedCipherSuites() {
        return new int[] {CipherSuite.TLS_AES_128_GCM_SHA256};
    }

    @Override
    protected Vector<Integer> getSupportedGroups(Vector roles) {
        return new Vector<>(List.of(NamedGroup.x25519));
    }
}
