package dev.holdfast.host.tls;

import dev.holdfast.commands.refusal.RefusalCode;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/**
 * Which servers a client believes. One whose certificate is signed by a {@link Pin pinned} authority passes under any
 * name, since that authority signs only this cluster's servers. Any other must have the URL's host in a certificate from
 * an authority of {@code --ca-file}, or, without that flag, of the system.
 */
public final class TrustedServers extends X509ExtendedTrustManager {
    public static final String VARIABLE = "HOLDFAST_CA_FILE";

    // Like the JVM's own trust store, these hold for the whole process.
    private static volatile @Nullable List<X509Certificate> authorities;
    private static volatile Supplier<List<Pin>> morePins = List::of;

    private static volatile @Nullable Pin lastMet;

    private final Optional<Pin> pin;

    private interface Check {
        void run(X509ExtendedTrustManager usual) throws CertificateException;
    }

    private TrustedServers(Optional<Pin> pin) {
        this.pin = pin;
    }

    /** Takes the flag, or else the variable, or else the system's authorities. */
    public static void useCaFile(@Nullable Path flag, @Nullable String variable) {
        Path file = flag != null || variable == null || variable.isBlank() ? flag : Path.of(variable.strip());
        try {
            authorities = file == null ? null : Certificates.parse(Certificates.text(file));
        } catch (IOException e) {
            throw RefusalCode.INVALID_VALUE.exception(
                    (flag == null ? VARIABLE : "--ca-file") + " names " + file + ". " + e.getMessage(),
                    "Name the server's ca.pem, or your own authority's certificate.");
        }
    }

    /** They are asked for at each handshake. */
    public static void alsoPin(Supplier<List<Pin>> pins) {
        morePins = pins;
    }

    public static boolean wasLastMet(Pin pin) {
        return pin.equals(lastMet);
    }

    public static SSLContext contextFor(String token) {
        return context(new TrustedServers(Pin.in(token)));
    }

    public static SSLContext context(TrustManager trust) {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, new TrustManager[] {trust}, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String keyExchange, SSLEngine engine)
            throws CertificateException {
        check(chain, keyExchange, usual -> usual.checkServerTrusted(chain, keyExchange, engine));
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String keyExchange, Socket socket)
            throws CertificateException {
        check(chain, keyExchange, usual -> usual.checkServerTrusted(chain, keyExchange, socket));
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String keyExchange) throws CertificateException {
        throw new CertificateException("There is no connection whose host could be checked.");
    }

    private void check(X509Certificate[] chain, String keyExchange, Check named) throws CertificateException {
        List<Pin> pins = Stream.concat(pin.stream(), morePins.get().stream()).toList();
        List<X509Certificate> pinned =
                Stream.of(chain).filter(each -> pins.contains(Pin.of(each))).toList();
        if (pinned.isEmpty()) {
            named.run(Certificates.trusting(authorities));
        } else {
            // Anyone can send the authority's certificate along, so its signature is what counts.
            Certificates.trusting(pinned).checkServerTrusted(chain, keyExchange);
            lastMet = Pin.of(pinned.get(0));
        }
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String keyType) throws CertificateException {
        throw new CertificateException("Clients are known by their tokens.");
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String keyType, Socket socket) throws CertificateException {
        checkClientTrusted(chain, keyType);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String keyType, SSLEngine engine)
            throws CertificateException {
        checkClientTrusted(chain, keyType);
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return new X509Certificate[0];
    }
}
