package dev.holdfast.server.runtime.auth;

import com.fasterxml.jackson.databind.JsonNode;
import com.nimbusds.jose.KeySourceException;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSelector;
import com.nimbusds.jose.jwk.source.JWKSource;
import com.nimbusds.jose.jwk.source.JWKSourceBuilder;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jose.util.DefaultResourceRetriever;
import com.nimbusds.jose.util.ResourceRetriever;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.host.tls.Certificates;
import dev.holdfast.host.tls.TrustedServers;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The issuer's signing keys. They are found at the first token, so an issuer that is away delays no start. */
final class IssuerKeys implements JWKSource<SecurityContext> {
    private static final Logger LOG = Logger.getLogger(IssuerKeys.class);
    private static final int PATIENCE_MILLIS = 3_000;
    private static final int MAX_BYTES = 256 << 10;
    private static final Duration KEPT = Duration.ofMinutes(5);
    private static final Duration KEPT_IN_OUTAGE = Duration.ofHours(1);

    /** Tokens with made-up key IDs must not become a flood of requests to the issuer. */
    private static final Duration PAUSE = Duration.ofSeconds(1);

    private final OidcSettings settings;
    private @Nullable JWKSource<SecurityContext> keys;
    private long nextTryNanos = System.nanoTime();

    IssuerKeys(OidcSettings settings) {
        this.settings = settings;
    }

    @Override
    public List<JWK> get(JWKSelector selector, SecurityContext context) throws KeySourceException {
        return keys().get(selector, context);
    }

    private synchronized JWKSource<SecurityContext> keys() throws KeySourceException {
        if (keys == null && System.nanoTime() - nextTryNanos >= 0) {
            try {
                keys = discover();
            } catch (IOException e) {
                LOG.warnf("Cannot use the OIDC issuer %s: %s", settings.issuer(), e);
                nextTryNanos = System.nanoTime() + PAUSE.toNanos();
            }
        }
        if (keys == null) {
            throw new KeySourceException("The issuer has not been reached.");
        }
        return keys;
    }

    private JWKSource<SecurityContext> discover() throws IOException {
        ResourceRetriever web = new DefaultResourceRetriever(
                PATIENCE_MILLIS,
                PATIENCE_MILLIS,
                MAX_BYTES,
                true,
                TrustedServers.context(Certificates.trusting(settings.authorities()))
                        .getSocketFactory());
        URI discovery = URI.create(settings.issuer().replaceFirst("/$", "") + "/.well-known/openid-configuration");
        JsonNode document =
                Json.MAPPER.readTree(web.retrieveResource(discovery.toURL()).getContent());
        String named = document.path("issuer").asText();
        String url = document.path("jwks_uri").asText();
        if (!named.equals(settings.issuer())) {
            throw new IOException(
                    "It calls itself " + Refusal.quote(named) + ", and --oidc-issuer must be exactly that.");
        } else if (!OidcSettings.isSafe(url)) {
            throw new IOException("Its jwks_uri, " + Refusal.quote(url) + ", is not https.");
        }
        return JWKSourceBuilder.<SecurityContext>create(URI.create(url).toURL(), web)
                .cache(KEPT.toMillis(), 2L * PATIENCE_MILLIS)
                .refreshAheadCache(false)
                .rateLimited(PAUSE.toMillis())
                .outageTolerant(KEPT_IN_OUTAGE.toMillis())
                .build();
    }
}
