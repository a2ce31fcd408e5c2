package dev.holdfast.api.tls;

import java.io.IOException;
import java.security.cert.CertificateException;
import java.util.Optional;
import javax.net.ssl.SSLException;

/** Something answered, and TLS with it cannot work until someone changes a setting. No token was sent. */
public final class TlsFailure extends IOException {
    private static final long serialVersionUID = 1L;

    private TlsFailure(String message, Throwable cause) {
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

    private static String rootOf(Throwable failure) {
        Throwable cause = failure.getCause();
        return cause == null ? String.valueOf(failure.getMessage()).replaceFirst("\\.$", "") : rootOf(cause);
    }
}
