package dev.holdfast.server.runtime.tls;

import dev.holdfast.server.runtime.auth.Oidc;
import java.util.List;
import java.util.Optional;
import org.bouncycastle.util.IPAddress;

/**
 * What the flags of TLS and OIDC came to.
 *
 * @param certificate the operator's own, in place of one from the cluster's authority
 * @param names for a certificate from that authority
 */
public record SecuritySettings(
        Listeners listeners, Optional<OwnCertificate> certificate, List<String> names, Optional<Oidc> oidc) {
    public static boolean isName(String text) {
        return IPAddress.isValid(text)
                || (text.length() <= 253 && text.matches("(\\*\\.)?[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?"));
    }
}
