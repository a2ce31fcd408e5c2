package dev.holdfast.server.http.token;

import dev.holdfast.api.http.IssuedToken;
import dev.holdfast.api.http.JoinToken;
import dev.holdfast.api.http.Page;
import dev.holdfast.api.http.TokenInfo;
import dev.holdfast.api.http.TokenRequest;
import dev.holdfast.api.http.WhoAmI;
import dev.holdfast.commands.value.TokenName;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.server.http.auth.Allowed;
import dev.holdfast.server.http.auth.Caller;
import dev.holdfast.server.http.common.Bodies;
import dev.holdfast.server.http.common.PageQuery;
import dev.holdfast.server.http.common.Parameters;
import dev.holdfast.server.runtime.auth.Role;
import dev.holdfast.server.runtime.token.Tokens;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import java.io.InputStream;
import java.time.Duration;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBodySchema;
import org.jspecify.annotations.Nullable;

/** Tokens, and who the caller is. */
@Path("/v1")
@Consumes(MediaType.APPLICATION_JSON)
public final class TokenResource {
    private static final String EXAMPLE = "{\"name\": \"ci\", \"role\": \"operator\"}";
    private static final Duration LONGEST = Duration.ofDays(3650);

    private final Tokens tokens;
    private final Caller caller;

    TokenResource(Tokens tokens, Caller caller) {
        this.tokens = tokens;
        this.caller = caller;
    }

    @GET
    @Path("whoami")
    @Operation(summary = "Say who the caller is, and what role it has")
    public WhoAmI whoami() {
        return new WhoAmI(caller.origin().actor(), TypeNames.spell(caller.role()));
    }

    @GET
    @Path("tokens")
    @Allowed(Role.ADMIN)
    @Operation(summary = "List the tokens that are valid, by name, without their secrets")
    public Page<TokenInfo> listTokens(@BeanParam PageQuery query) {
        String after = Parameters.afterName(query.after);
        return query.page(limit -> tokens.list(after, limit), TokenInfo::name, found -> found);
    }

    @POST
    @Path("tokens")
    @Operation(summary = "Make a token, which only this answer shows")
    @RequestBodySchema(TokenRequest.class)
    public IssuedToken createToken(@HeaderParam("Holdfast-Reason") @Nullable String reason, InputStream body) {
        TokenRequest request = Bodies.fromUser(body, TokenRequest.class);
        TokenName name = Bodies.required(request.name(), "name", EXAMPLE);
        String role = Bodies.required(request.role(), "role", EXAMPLE);
        return tokens.issue(
                name,
                Role.ofUser(role)
                        .orElseThrow(() -> Parameters.invalid("role", role, "Give viewer, operator or admin.")),
                request.ttl() == null ? null : Parameters.life(request.ttl(), LONGEST, LONGEST),
                caller.origin().actor(),
                Parameters.reason(reason));
    }

    @DELETE
    @Path("tokens/{name}")
    @Operation(summary = "Revoke a token, at once and on every server")
    public TokenInfo revokeToken(
            @PathParam("name") String name, @HeaderParam("Holdfast-Reason") @Nullable String reason) {
        return tokens.revoke(new TokenName(name), caller.origin().actor(), Parameters.reason(reason));
    }

    @POST
    @Path("join-tokens")
    @Operation(summary = "Make a token that lets agents join, for an hour unless ttl says otherwise")
    public JoinToken createJoinToken(
            @QueryParam("ttl") @Nullable String ttl, @HeaderParam("Holdfast-Reason") @Nullable String reason) {
        return tokens.issueJoinToken(
                Parameters.life(ttl, Duration.ofHours(1), Duration.ofHours(24)),
                caller.origin().actor(),
                Parameters.reason(reason));
    }
}
