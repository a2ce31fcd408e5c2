package dev.holdfast.server.runtime.tls;

import dev.holdfast.server.settings.ServerInstance;
import io.quarkus.vertx.http.HttpServerOptionsCustomizer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.KeyCertOptions;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

/** Gives the HTTPS listener its certificate. Without one, Quarkus opens none. */
@Singleton
record Https(SecuritySettings security, AuthorityStore store) implements HttpServerOptionsCustomizer {
    private static final Logger LOG = Logger.getLogger(Https.class);

    @Override
    public void customizeHttpsServer(HttpServerOptions options) {
        if (security.listeners().tlsPort().isPresent()) {
            Supplier<KeyAndChain> own = security.certificate().orElse(null);
            options.setKeyCertOptions(KeyCertOptions.wrap(new ServerKeys(own == null ? issued() : own)));
            options.setEnabledSecureTransportProtocols(Set.of("TLSv1.3", "TLSv1.2"));
        }
    }

    private Supplier<KeyAndChain> issued() {
        Authority authority = store.loadOrCreate();
        LOG.infof(
                "Serving HTTPS on port %d. The authority is in ca.pem, and its SHA-256 is %s.",
                security.listeners().tlsPort().getAsInt(), authority.pin().sha256());
        return new IssuedCertificate(authority, names(), Instant::now);
    }

    /** For browsers and curl, which check the name. */
    private Set<String> names() {
        Set<String> names = new LinkedHashSet<>(security.names());
        names.add("localhost");
        try {
            NetworkInterface.networkInterfaces()
                    .flatMap(NetworkInterface::inetAddresses)
                    .filter(address -> !address.isLinkLocalAddress())
                    .map(InetAddress::getHostAddress)
                    .forEach(address -> names.add(address.replaceFirst("%.*", "")));

        } catch (IOException e) {
            LOG.warnf("The certificate may lack this machine's names. Give them with --tls-name. %s", e);
        }
        names.add(ServerInstance.hostName());
        names.removeIf(name -> !SecuritySettings.isName(name));
        return names;
    }
}
