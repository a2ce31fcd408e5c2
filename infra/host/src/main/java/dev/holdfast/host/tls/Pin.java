package dev.holdfast.host.tls;

import dev.holdfast.host.file.Sha256;
import java.security.cert.Certificate;
import java.security.cert.CertificateEncodingException;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The SHA-256 of a cluster's own certificate authority. It travels at the end of a token, as {@code <secret>.ca-<hex>},
 * so whoever was given a token can tell the real server from another before sending it.
 */
public record Pin(String sha256) {
    private static final String MARK = ".ca-";
    private static final Pattern PINNED = Pattern.compile("(.+)\\.ca-([0-9a-fA-F]{64})");

    public static Pin of(Certificate certificate) {
        try {
            return new Pin(Sha256.hex(certificate.getEncoded()));
        } catch (CertificateEncodingException e) {
            throw new IllegalStateException(e);
        }
    }

    public static Optional<Pin> in(String token) {
        Matcher pinned = PINNED.matcher(token);
        return pinned.matches() ? Optional.of(new Pin(pinned.group(2).toLowerCase(Locale.ROOT))) : Optional.empty();
    }

    /** The part that the server checks. */
    public static String secretOf(String token) {
        Matcher pinned = PINNED.matcher(token);
        return pinned.matches() ? pinned.group(1) : token;
    }

    public String onto(String token) {
        return secretOf(token) + MARK + sha256;
    }
}
