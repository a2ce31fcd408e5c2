package system.security;

import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.ECDSASigner;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.holdfast.api.json.Json;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import system.harness.Ports;
import system.harness.Unchecked;

/** An OpenID Connect issuer on loopback: discovery, keys, and whatever tokens a test wants signed. */
final class Issuer implements AutoCloseable {
    static final String AUDIENCE = "holdfast";

    volatile boolean away;

    private final HttpServer http = Unchecked.get(
            () -> HttpServer.create(new InetSocketAddress(java.net.InetAddress.getLoopbackAddress(), 0), 0));
    private volatile ECKey key = newKey();

    Issuer() {
        http.createContext(
                "/realm/.well-known/openid-configuration",
                exchange -> answer(exchange, Map.of("issuer", url(), "jwks_uri", url() + "/keys")));
        http.createContext("/realm/keys", exchange -> answer(exchange, new JWKSet(key).toJSONObject()));
        http.start();
    }

    String url() {
        return "http://" + Ports.LOOPBACK + ":" + http.getAddress().getPort() + "/realm";
    }

    /** Withdraws the old key at once. */
    void rotate() {
        key = newKey();
    }

    String keyId() {
        return key.getKeyID();
    }

    JWTClaimsSet.Builder claims(String subject, String... groups) {
        return new JWTClaimsSet.Builder()
                .issuer(url())
                .audience(AUDIENCE)
                .subject(subject)
                .expirationTime(in(Duration.ofHours(1)))
                .claim("access", Map.of("groups", List.of(groups)));
    }

    String sign(JWTClaimsSet.Builder claims) {
        return sign(claims, key);
    }

    /** Under this issuer's key ID, whatever the key. */
    String sign(JWTClaimsSet.Builder claims, ECKey with) {
        return sign(new JWSHeader.Builder(JWSAlgorithm.ES256), claims, with);
    }

    String signAs(String type, JWTClaimsSet.Builder claims) {
        return sign(new JWSHeader.Builder(JWSAlgorithm.ES256).type(new JOSEObjectType(type)), claims, key);
    }

    private String sign(JWSHeader.Builder header, JWTClaimsSet.Builder claims, ECKey with) {
        SignedJWT token = new SignedJWT(header.keyID(keyId()).build(), claims.build());
        Unchecked.run(() -> token.sign(new ECDSASigner(with)));
        return token.serialize();
    }

    static Date in(Duration time) {
        return Date.from(Instant.now().plus(time));
    }

    static ECKey newKey() {
        return Unchecked.get(
                () -> new ECKeyGenerator(Curve.P_256).keyIDFromThumbprint(true).generate());
    }

    private void answer(HttpExchange exchange, Object document) throws IOException {
        try (exchange) {
            byte[] body = Json.write(document);
            exchange.sendResponseHeaders(away ? 503 : 200, body.length);
            exchange.getResponseBody().write(body);
        }
    }

    @Override
    public void close() {
        http.stop(0);
    }
}
