package dev.holdfast.host.tls;

import dev.holdfast.host.file.FileErrors;
import dev.holdfast.host.file.TextFiles;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/** Certificates in PEM, as editors and shells save them. */
public final class Certificates {
    private static final int MAX_KIBIBYTES = 1024;
    private static final Pattern BLOCK = Pattern.compile("-----BEGIN CERTIFICATE-----([^-]*)-----END CERTIFICATE-----");

    private Certificates() {}

    /** The text of a file of at most 1 MiB. The exception's message is a sentence about the file, without its name. */
    public static String text(Path file) throws IOException {
        try {
            return TextFiles.read(file, MAX_KIBIBYTES);
        } catch (IOException e) {
            throw new IOException(FileErrors.cause(e) + ".", e);
        }
    }

    /** At least one. Whatever is around them is passed over. */
    public static List<X509Certificate> parse(String pem) throws IOException {
        List<X509Certificate> found = new ArrayList<>();
        try {
            CertificateFactory factory = CertificateFactory.getInstance("X.509");
            for (Matcher block = BLOCK.matcher(pem); block.find(); ) {
                found.add((X509Certificate) factory.generateCertificate(
                        new ByteArrayInputStream(Base64.getMimeDecoder().decode(block.group(1)))));
            }
        } catch (CertificateException | IllegalArgumentException e) {
            throw new IOException("A certificate in it is damaged.", e);
        }
        if (found.isEmpty()) {
            throw new IOException("It holds no certificate in PEM.");
        }
        return found;
    }

    /** Trusts what these have signed, or, given null, what the system does. */
    public static X509ExtendedTrustManager trusting(@Nullable List<X509Certificate> authorities) {
        try {
            KeyStore store = null;
            if (authorities != null) {
                store = KeyStore.getInstance("PKCS12");
                store.load(null, null);
                for (X509Certificate authority : authorities) {
                    store.setCertificateEntry(Pin.of(authority).sha256(), authority);
                }
            }
            TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
            factory.init(store);
            return (X509ExtendedTrustManager) factory.getTrustManagers()[0];
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalStateException(e);
        }
    }
}
