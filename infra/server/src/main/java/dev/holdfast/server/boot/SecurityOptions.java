package dev.holdfast.server.boot;

import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.host.tls.Certificates;
import dev.holdfast.host.tls.Loopback;
import dev.holdfast.host.tls.TlsMode;
import dev.holdfast.server.runtime.auth.Oidc;
import dev.holdfast.server.runtime.auth.OidcSettings;
import dev.holdfast.server.runtime.auth.Role;
import dev.holdfast.server.runtime.tls.Listeners;
import dev.holdfast.server.runtime.tls.OwnCertificate;
import dev.holdfast.server.runtime.tls.SecuritySettings;
import dev.holdfast.server.settings.Ports;
import dev.holdfast.server.settings.StartupException;
import java.io.IOException;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The server's flags for TLS and OIDC. */
final class SecurityOptions {
    private static final Logger LOG = Logger.getLogger(SecurityOptions.class);

    @Option(
            names = "--tls",
            paramLabel = "auto|on|off",
            description = "Whether the API takes only HTTPS. auto is on, unless --host is on loopback.")
    String tls = "auto";

    @Option(
            names = "--tls-port",
            paramLabel = "PORT",
            description = "Serve HTTPS here instead of on --port, and beside plain HTTP if that is served.")
    @Nullable
    Integer tlsPort;

    @Option(
            names = "--tls-name",
            paramLabel = "NAME",
            split = ",",
            description = "One more host name or address for the generated certificate. Repeatable.")
    @Nullable
    List<String> names;

    @Option(
            names = "--tls-cert",
            paramLabel = "FILE",
            description = "Your own certificate and its chain, in PEM. Default: one from the cluster's own authority.")
    @Nullable
    Path certificate;

    @Option(names = "--tls-key", paramLabel = "FILE", description = "Its private key, in PEM.")
    @Nullable
    Path key;

    @Option(
            names = "--oidc-issuer",
            paramLabel = "URL",
            description = "Also accept the tokens of this OpenID Connect issuer.")
    @Nullable
    String issuer;

    @Option(
            names = "--oidc-audience",
            paramLabel = "NAME",
            description = "What their 'aud' must hold, usually the client ID.")
    @Nullable
    String audience;

    @Option(
            names = "--oidc-name-claim",
            paramLabel = "CLAIM",
            description = "The claim that names the caller on the audit trail.")
    String nameClaim = "sub";

    @Option(
            names = "--oidc-role-claim",
            paramLabel = "CLAIM",
            description = "The claim with the caller's roles or groups. Dots lead into nested ones.")
    String roleClaim = "roles";

    @Option(
            names = "--oidc-role",
            paramLabel = "ROLE=VALUE",
            split = ",",
            description =
                    "A value of that claim, and the role that it grants. Repeatable. Default: holdfast-viewer, holdfast-operator and holdfast-admin.")
    @Nullable
    List<String> roles;

    @Option(
            names = "--oidc-ca-file",
            paramLabel = "FILE",
            description = "The authority of the issuer's certificate. Default: the system's.")
    @Nullable
    Path issuerAuthority;

    /** Finds every mistake before anything is started. */
    void check(String host, int port) {
        mode();
        names();
        ownCertificate();
        oidc();
        if (tlsPort != null && (tlsPort < 1 || tlsPort > 65_535 || tlsPort == port)) {
            throw new StartupException("--tls-port must be from 1 to 65535, and differ from --port.");
        } else if (tlsPort != null) {
            Ports.requireFree(host, tlsPort, "--tls-port");
        } else if (mode() == TlsMode.OFF && certificate != null) {
            throw new StartupException("--tls-cert is of no use with --tls off, unless --tls-port is given.");
        }
    }

    SecuritySettings settle(String host, int port) {
        boolean loopback = Loopback.is(host);
        boolean onByDefault = !loopback || (certificate != null && tlsPort == null);
        Listeners listeners = Listeners.of(mode() == TlsMode.AUTO ? onByDefault : mode() == TlsMode.ON, port, tlsPort);
        if (!loopback && listeners.plainPort().isPresent()) {
            LOG.warnf(
                    "Port %d speaks plain HTTP, so tokens cross the network in the clear. See 'TLS for the API' in docs/reference/security.md.",
                    port);
        }
        List<String> all = new ArrayList<>(names());
        if (!host.matches("[0.:]+")) {
            all.add(host);
        }
        return new SecuritySettings(listeners, ownCertificate(), all, oidc().map(Oidc::new));
    }

    private TlsMode mode() {
        return TlsMode.parse(tls)
                .orElseThrow(
                        () -> new StartupException("--tls must be auto, on or off, not " + Refusal.quote(tls) + "."));
    }

    private List<String> names() {
        List<String> given =
                names == null ? List.of() : names.stream().map(String::strip).toList();
        for (String name : given) {
            if (!SecuritySettings.isName(name)) {
                throw new StartupException("--tls-name " + Refusal.quote(name) + " is no host name or address.");
            }
        }
        return given;
    }

    private Optional<OwnCertificate> ownCertificate() {
        if (certificate == null && key == null) {
            return Optional.empty();
        } else if (certificate == null || key == null) {
            throw new StartupException("--tls-cert and --tls-key go together. Give both.");
        }
        try {
            return Optional.of(new OwnCertificate(certificate, key));
        } catch (IOException e) {
            throw new StartupException(String.valueOf(e.getMessage()), e);
        }
    }

    private Optional<OidcSettings> oidc() {
        if (issuer == null && audience == null && roles == null && issuerAuthority == null) {
            return Optional.empty();
        } else if (issuer == null || audience == null || audience.isBlank()) {
            throw new StartupException("OIDC needs both --oidc-issuer and --oidc-audience.");
        } else if (!OidcSettings.isSafe(issuer.strip())) {
            throw new StartupException("--oidc-issuer must be an https URL, or an http one on loopback.");
        }
        return Optional.of(new OidcSettings(
                issuer.strip(), audience.strip(), nameClaim.strip(), roleClaim.strip(), roles(), issuerAuthorities()));
    }

    private Map<String, Role> roles() {
        if (roles == null) {
            return OidcSettings.DEFAULT_ROLES;
        }
        Map<String, Role> granted = new HashMap<>();
        for (String given : roles) {
            String[] parts = given.split("=", 2);
            Role role = Role.ofUser(parts[0])
                    .filter(unused -> parts.length == 2 && !parts[1].isBlank())
                    .orElseThrow(() -> new StartupException("--oidc-role " + Refusal.quote(given)
                            + " must be viewer=, operator= or admin=, and a value of the claim."));
            granted.merge(parts[1].strip(), role, (one, other) -> one.includes(other) ? one : other);
        }
        return granted;
    }

    private @Nullable List<X509Certificate> issuerAuthorities() {
        try {
            return issuerAuthority == null ? null : Certificates.parse(Certificates.text(issuerAuthority));
        } catch (IOException e) {
            throw new StartupException("--oidc-ca-file " + issuerAuthority + ": " + e.getMessage(), e);
        }
    }
}
