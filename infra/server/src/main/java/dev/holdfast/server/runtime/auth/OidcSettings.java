package dev.holdfast.server.runtime.auth;

import dev.holdfast.host.tls.Loopback;
import java.net.URI;
import java.net.URISyntaxException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Whose tokens are accepted, and how they are read.
 *
 * @param roleClaim a claim's name, or a path to one with dots between the names
 * @param roles by the value of that claim which grants each
 * @param authorities that sign the issuer's certificate, or null for the system's
 */
public record OidcSettings(
        String issuer,
        String audience,
        String nameClaim,
        String roleClaim,
        Map<String, Role> roles,
        @Nullable List<X509Certificate> authorities) {
    public static final Map<String, Role> DEFAULT_ROLES =
            Map.of("holdfast-viewer", Role.VIEWER, "holdfast-operator", Role.OPERATOR, "holdfast-admin", Role.ADMIN);

    /** Keys that anyone on the way could replace would prove nothing. */
    public static boolean isSafe(String url) {
        try {
            URI parsed = new URI(url);
            return parsed.getHost() != null
                    && String.valueOf(parsed.getScheme()).matches("(?i)https?")
                    && Loopback.isPrivate(parsed);
        } catch (URISyntaxException e) {
            return false;
        }
    }
}
