package dev.holdfast.api.client;

import dev.holdfast.api.http.IssuedToken;
import dev.holdfast.api.http.TokenInfo;
import dev.holdfast.api.http.TokenRequest;
import dev.holdfast.api.http.WhoAmI;
import dev.holdfast.commands.value.TokenName;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The routes of tokens. It answers and fails as {@link HoldfastClient} does. */
public record TokenClient(HoldfastClient client) {

    public WhoAmI whoami() {
        return client.get("/v1/whoami", WhoAmI.class);
    }

    public IssuedToken create(TokenRequest request, @Nullable String reason) {
        return client.call("POST", "/v1/tokens", request, headers(reason), IssuedToken.class);
    }

    public List<TokenInfo> list() {
        return client.all("/v1/tokens", new TreeMap<>(), TokenInfo.class);
    }

    public TokenInfo revoke(TokenName name, @Nullable String reason) {
        return client.call("DELETE", "/v1/tokens/" + name, null, headers(reason), TokenInfo.class);
    }

    private static Map<String, String> headers(@Nullable String reason) {
        return new ChangeOptions(Duration.ZERO, null, null, reason).headers();
    }
}
