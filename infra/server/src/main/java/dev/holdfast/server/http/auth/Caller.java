package dev.holdfast.server.http.auth;

import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.server.runtime.auth.Role;
import dev.holdfast.server.runtime.auth.TokenOwner;
import jakarta.enterprise.context.RequestScoped;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Who is making the current request. */
@RequestScoped
public class Caller {
    private @Nullable TokenOwner owner;

    void is(TokenOwner authenticated) {
        owner = authenticated;
    }

    public Origin origin() {
        return Origin.of(requireNonNull(owner).actor());
    }

    /** Empty if the request has no valid token. */
    public Optional<Actor> actor() {
        return Optional.ofNullable(owner).map(TokenOwner::actor);
    }

    public Role role() {
        return requireNonNull(owner).role();
    }

    /** {@code what} begins a sentence. */
    public void require(Role needed, String what) {
        if (!role().includes(needed)) {
            throw RefusalCode.FORBIDDEN.exception(
                    what + " takes the role '" + TypeNames.spell(needed) + "', and " + origin().actor() + " has '"
                            + TypeNames.spell(role()) + "'.",
                    Authentication.hint(needed));
        }
    }

    public NodeRef node() {
        TokenOwner known = requireNonNull(owner);
        return new NodeRef(new NodeId(known.id()), new NodeName(known.name()));
    }
}
