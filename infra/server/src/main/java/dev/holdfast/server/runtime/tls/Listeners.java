package dev.holdfast.server.runtime.tls;

import java.util.HashMap;
import java.util.Map;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** The ports that speak plain HTTP and HTTPS. At least one is there. */
public record Listeners(OptionalInt plainPort, OptionalInt tlsPort) {
    public static Listeners of(boolean onlyTls, int port, @Nullable Integer tlsPort) {
        return onlyTls
                ? new Listeners(OptionalInt.empty(), OptionalInt.of(tlsPort == null ? port : tlsPort))
                : new Listeners(OptionalInt.of(port), tlsPort == null ? OptionalInt.empty() : OptionalInt.of(tlsPort));
    }

    public Map<String, String> quarkusSettings() {
        Map<String, String> settings =
                new HashMap<>(Map.of("quarkus.http.insecure-requests", plainPort.isPresent() ? "enabled" : "disabled"));
        tlsPort.ifPresent(port -> settings.put("quarkus.http.ssl-port", Integer.toString(port)));
        return settings;
    }
}
