package dev.holdfast.commands.order;

import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.scrub.Disputes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an engine is told along with its members.
 *
 * @param mayDrop the permit to go on with any strict majority of them
 * @param away the failed replicas that may catch up. While there are any, the engine forgets no write.
 * @param disputes where a resync leaves the members as they are, and which of them cannot confirm each other
 */
public record EngineTerms(boolean mayDrop, List<ReplicaId> away, Disputes disputes) {
    public static final EngineTerms NONE = new EngineTerms(false, List.of());

    public EngineTerms(boolean mayDrop, List<ReplicaId> away) {
        this(mayDrop, away, Disputes.NONE);
    }

    /** An order of 0.3.0 has none. */
    public static EngineTerms orNone(@Nullable EngineTerms terms) {
        return terms == null ? NONE : terms;
    }
}
