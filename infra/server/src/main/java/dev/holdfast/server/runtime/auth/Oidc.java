package dev.holdfast.server.runtime.auth;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.KeySourceException;
import com.nimbusds.jose.jwk.source.RateLimitReachedException;
import com.nimbusds.jose.proc.BadJOSEException;
import com.nimbusds.jose.proc.DefaultJOSEObjectTypeVerifier;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.proc.DefaultJWTClaimsVerifier;
import com.nimbusds.jwt.proc.DefaultJWTProcessor;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.Actor;
import java.text.ParseException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Accepts the bearer tokens that one OpenID Connect issuer has signed for this audience. */
public final class Oidc {
    private static final int CLOCK_SKEW_SECONDS = 30;
    private static final Pattern NAME =
            Pattern.compile("[^\\p{C}\\p{Z}]([^\\p{C}\\p{Zl}\\p{Zp}]{0,253}[^\\p{C}\\p{Z}])?");

    private final OidcSettings settings;
    private final DefaultJWTProcessor<SecurityContext> processor = new DefaultJWTProcessor<>();

    public Oidc(OidcSettings settings) {
        this.settings = settings;
        Set<JWSAlgorithm> algorithms = new HashSet<>(JWSAlgorithm.Family.RSA);
        algorithms.addAll(JWSAlgorithm.Family.EC);
        processor.setJWSKeySelector(new JWSVerificationKeySelector<>(algorithms, new IssuerKeys(settings)));
        // A type is a media type: its letter case means nothing, and "application/" may be left out (RFC 7515, 4.1.9).
        processor.setJWSTypeVerifier(new DefaultJOSEObjectTypeVerifier<>(
                JOSEObjectType.JWT,
                new JOSEObjectType("application/jwt"),
                new JOSEObjectType("at+jwt"),
                new JOSEObjectType("application/at+jwt"),
                null));
        var claims = new DefaultJWTClaimsVerifier<>(
                settings.audience(),
                new JWTClaimsSet.Builder().issuer(settings.issuer()).build(),
                new HashSet<>(Set.of("exp", "sub")));
        claims.setMaxClockSkew(CLOCK_SKEW_SECONDS);
        processor.setJWTClaimsSetVerifier(claims);
    }

    /** Empty for what is no JWT. One that is, and does not pass, is refused with the reason. */
    public Optional<TokenOwner> verify(String token) {
        if (token.chars().filter(each -> each == '.').count() != 2) {
            return Optional.empty();
        }
        try {
            JWTClaimsSet claims = processor.process(token, null);
            if (claims.getExpirationTime() == null) {
                throw refused("It never expires");
            }
            return Optional.of(ownerOf(claims.getClaims()));
        } catch (ParseException e) {
            return Optional.empty();
        } catch (RateLimitReachedException e) {
            throw RefusalCode.UNAVAILABLE.exception(
                    "The token's key is not known, and the OIDC issuer has only just been asked.",
                    "Try again in a second.");
        } catch (KeySourceException e) {
            throw RefusalCode.UNAVAILABLE.exception(
                    "The keys of the OIDC issuer cannot be fetched.",
                    "Try again, see the server's log, or use a token from 'holdfast token create'.");
        } catch (BadJOSEException | JOSEException e) {
            // What follows a colon may quote the token.
            throw refused(String.valueOf(e.getMessage())
                    .replaceFirst("^Signed JWT rejected: ", "")
                    .replaceFirst("(?s):.*", ""));
        }
    }

    private TokenOwner ownerOf(Map<String, Object> claims) {
        if (!(claims.get(settings.nameClaim()) instanceof String name)
                || !NAME.matcher(name).matches()) {
            throw refused("Its claim '" + settings.nameClaim() + "' is not one line of up to 255 characters");
        } else if (settings.nameClaim().equals("email")
                && String.valueOf(claims.get("email_verified")).equals("false")) {
            throw refused("Its address has not been verified");
        }
        Actor actor = Actor.ofSubject(name);
        Role role = values(claims, settings.roleClaim())
                .flatMap(value -> Stream.ofNullable(settings.roles().get(value)))
                .max(Comparator.naturalOrder())
                .orElseThrow(() -> RefusalCode.FORBIDDEN.exception(
                        actor + " has no role in the claim '" + settings.roleClaim() + "'.",
                        "Have the issuer give it one of "
                                + String.join(
                                        ", ", new TreeSet<>(settings.roles().keySet())) + "."));
        return new TokenOwner(actor.value(), role, actor, name, null);
    }

    /** The whole path is tried as a name first, since some issuers name their claims by URLs. */
    private static Stream<String> values(Map<?, ?> claims, String path) {
        Object value = claims.get(path);
        int dot = path.indexOf('.');
        if (value == null && dot > 0 && claims.get(path.substring(0, dot)) instanceof Map<?, ?> inner) {
            return values(inner, path.substring(dot + 1));
        }
        return (value instanceof List<?> list ? list.stream() : Stream.ofNullable(value))
                .filter(String.class::isInstance)
                .map(String.class::cast);
    }

    private RefusedException refused(String why) {
        return RefusalCode.UNAUTHENTICATED.exception(
                "The OIDC token is not accepted. " + why + ".",
                "Get a new one from " + settings.issuer() + ", for the audience '" + settings.audience() + "'.");
    }
}
