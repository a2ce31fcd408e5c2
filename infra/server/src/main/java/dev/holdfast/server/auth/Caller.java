package dev.holdfast.server.auth;

import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.NodeRef;
import jakarta.enterprise.context.RequestScoped;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Who is making the current request. */
@RequestScoped
public class Caller {
    private Credentials.@Nullable Holder holder;

    void is(Credentials.Holder authenticated) {
        holder = authenticated;
    }

    public Origin origin() {
        Credentials.Holder known = requireNonNull(holder);
        return Origin.of(
                known.role() == Role.NODE || known.role() == Role.REMOVED
                        ? Actor.of(node().name())
                        : new Actor(known.name()));
    }

    /** Empty if the request has no valid token. */
    public Optional<Actor> actor() {
        return holder == null ? Optional.empty() : Optional.of(origin().actor());
    }

    public NodeRef node() {
        Credentials.Holder known = requireNonNull(holder);
        return new NodeRef(new NodeId(known.id()), new NodeName(known.name()));
    }
}
