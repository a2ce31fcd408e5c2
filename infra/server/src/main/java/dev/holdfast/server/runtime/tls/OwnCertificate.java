package dev.holdfast.server.runtime.tls;

import dev.holdfast.host.tls.Certificates;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/** The certificate of {@code --tls-cert}. Its files are read again for each handshake that finds them changed, so a renewal needs no restart. */
public final class OwnCertificate implements Supplier<KeyAndChain> {
    private static final Logger LOG = Logger.getLogger(OwnCertificate.class);

    private final Path certificateFile;
    private final Path keyFile;
    private List<Long> versions;
    private KeyAndChain current;

    public OwnCertificate(Path certificateFile, Path keyFile) throws IOException {
        this.certificateFile = certificateFile;
        this.keyFile = keyFile;
        this.versions = versions(certificateFile, keyFile);
        this.current = read(certificateFile, keyFile);
    }

    /** While only one of the two files has been replaced, the old pair goes on. */
    @Override
    public synchronized KeyAndChain get() {
        List<Long> now = versions(certificateFile, keyFile);
        if (!now.equals(versions)) {
            versions = now;
            try {
                current = read(certificateFile, keyFile);
                LOG.infof(
                        "Serving the new certificate, which lasts until %s.",
                        current.certificate().getNotAfter().toInstant());
            } catch (IOException e) {
                LOG.warnf("The certificate stays as it was. %s", e.getMessage());
            }
        }
        return current;
    }

    private static List<Long> versions(Path certificate, Path key) {
        return Stream.of(certificate.toFile(), key.toFile())
                .flatMap(file -> Stream.of(file.lastModified(), file.length()))
                .toList();
    }

    private static KeyAndChain read(Path certificate, Path key) throws IOException {
        String chain;
        try {
            chain = Certificates.text(certificate);
            Certificates.parse(chain);
        } catch (IOException e) {
            throw new IOException("--tls-cert " + certificate + ": " + e.getMessage(), e);
        }
        try {
            return KeyAndChain.parse(chain, Certificates.text(key));
        } catch (IOException e) {
            throw new IOException("--tls-key " + key + ": " + e.getMessage(), e);
        }
    }
}
