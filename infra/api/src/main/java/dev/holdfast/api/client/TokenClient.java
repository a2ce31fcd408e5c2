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
public final class TokenClient {
    private final HoldfastClient client;
    private final Http http;

    TokenClient(HoldfastClient client, Http http) {
        this.client = client;
        this.http = http;
    }

    public WhoAmI whoami() {
        return client.get("/v1/whoami", WhoAmI.class);
    }

    public IssuedToken create(TokenRequest request, @Nullable String reason) {
        return Answers.read(
                http.call("POST", "/v1/tokens", request, headers(reason), Duration.ZERO), IssuedToken.class);
    }

    public List<TokenInfo> list() {
        return client.all("/v1/tokens", new TreeMap<>(), TokenInfo.class);
    }

    public TokenInfo revoke(TokenName name, @Nullable String reason) {
        return Answers.read(
                http.call("DELETE", "/v1/tokens/" + name, null, headers(reason), Duration.ZERO), TokenInfo.class);
    }

    private static Map<String, String> headers(@Nullable String reason) {
        return new ChangeOptions(Duration.ZERO, null, null, reason).headers();
    }
}
