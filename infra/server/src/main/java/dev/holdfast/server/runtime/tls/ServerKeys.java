package dev.holdfast.server.runtime.tls;

import static java.util.Objects.requireNonNull;

import dev.holdfast.host.tls.Pin;
import java.net.Socket;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedKeyManager;
import org.jspecify.annotations.Nullable;

/** Gives each handshake the certificate of the moment. Each has an alias of its own, so that a renewal cannot part one from its key. */
final class ServerKeys extends X509ExtendedKeyManager {
    private final Supplier<KeyAndChain> source;
    private final Map<String, KeyAndChain> served = new ConcurrentHashMap<>();

    ServerKeys(Supplier<KeyAndChain> source) {
        this.source = source;
    }

    @Override
    public @Nullable String chooseEngineServerAlias(
            String keyType, Principal @Nullable [] issuers, @Nullable SSLEngine engine) {
        KeyAndChain current = source.get();
        if (!current.certificate().getPublicKey().getAlgorithm().equals(keyType)) {
            return null;
        }
        String alias = Pin.of(current.certificate()).sha256();
        served.put(alias, current);
        return alias;
    }

    @Override
    public @Nullable String chooseServerAlias(String keyType, Principal[] issuers, Socket socket) {
        return chooseEngineServerAlias(keyType, issuers, null);
    }

    @Override
    public X509Certificate[] getCertificateChain(String alias) {
        return requireNonNull(served.get(alias)).chain().toArray(X509Certificate[]::new);
    }

    @Override
    public PrivateKey getPrivateKey(String alias) {
        return requireNonNull(served.get(alias)).key();
    }

    @Override
    public String[] getServerAliases(String keyType, Principal[] issuers) {
        return Stream.ofNullable(chooseEngineServerAlias(keyType, issuers, null))
                .toArray(String[]::new);
    }

    @Override
    public String[] getClientAliases(String keyType, Principal[] issuers) {
        return new String[0];
    }

    @Override
    public @Nullable String chooseClientAlias(String[] keyTypes, Principal[] issuers, Socket socket) {
        return null;
    }
}
