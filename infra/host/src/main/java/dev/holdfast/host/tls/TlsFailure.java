package dev.holdfast.host.tls;

import java.io.IOException;
import java.net.URI;
import java.security.cert.CertificateException;
import java.util.Optional;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** TLS with a server cannot work until someone changes a setting. No token was sent. */
public final class TlsFailure extends IOException {
    private static final long serialVersionUID = 1L;

    private TlsFailure(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    /** Empty for any other failure, such as a handshake that a dying server broke off. */
    public static Optional<IOException> in(IOException failure, String url) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof CertificateException) {
                return Optional.of(new TlsFailure(
                        "The certificate of " + url + " is not trusted (" + rootOf(cause)
                                + "). Use a whole token of this cluster, which ends in its fingerprint, or give --ca-file.",
                        failure));
            } else if (cause instanceof SSLException
                    && String.valueOf(cause.getMessage()).matches("(?i).*unrecognized SSL message.*")) {
                return Optional.of(new TlsFailure(
                        url + " does not speak TLS. Write http://, or start the server with --tls on.", failure));
            }
        }
        return Optional.empty();
    }

    /** A fingerprint promises that its token goes only to a server that has proved itself, which none can by plain HTTP. */
    public static Optional<IOException> ifExposing(String token, URI server) {
        return Pin.in(token).isEmpty() || Loopback.isPrivate(server)
                ? Optional.empty()
                : Optional.of(new TlsFailure(
                        "The token is of a cluster that speaks TLS, so it is not sent in the clear to " + server
                                + ". Use the server's https:// URL. To send it all the same, drop the token's ending, from '.ca-' on.",
                        null));
    }

    private static String rootOf(Throwable failure) {
        Throwable cause = failure.getCause();
        return cause == null ? String.valueOf(failure.getMessage()).replaceFirst("\\.$", "") : rootOf(cause);
    }
}
