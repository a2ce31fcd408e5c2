package dev.holdfast.projections.audit;

import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.projections.audit.Explanation.Kind;
import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What {@code why} is asked. Without a {@code kind}, the name is tried as an operation, a volume and a node.
 *
 * @param since where the history that is told begins
 * @param limit how many entries to tell, of the latest
 */
public record Question(
        @Nullable Kind kind, String name, AsOf at, @Nullable Instant since, int limit) {
    public static final int MAX_LIMIT = 1000;

    public Question {
        Search.requireInOrder(since, at.time());
        if (limit < 1 || limit > MAX_LIMIT) {
            throw RefusalCode.INVALID_VALUE.exception(
                    "The limit cannot be " + limit + ".", "Ask for 1 to " + MAX_LIMIT + " entries.");
        }
        boolean operation =
                kind == Kind.OPERATION || (kind == null && name.strip().matches("(?i)op-[0-9a-hjkmnp-tv-z]{20}"));
        kind = operation ? Kind.OPERATION : kind;
        name = (operation ? new OperationId(name) : kind == Kind.NODE ? new NodeName(name) : new VolumeName(name))
                .value();
    }

    /** Whoever names a period wants what is in it, and otherwise the recent past will do. */
    public static int defaultLimit(@Nullable Instant since) {
        return since == null ? 10 : 100;
    }

    public static Kind kindOf(String text) {
        return switch (text.strip().toLowerCase(Locale.ROOT)) {
            case "volume", "volumes", "vol" -> Kind.VOLUME;
            case "node", "nodes" -> Kind.NODE;
            case "operation", "operations", "op" -> Kind.OPERATION;
            default ->
                throw RefusalCode.INVALID_VALUE.exception(
                        Refusal.quote(text) + " is not a kind of thing with a history.",
                        "Give volume, node or operation.");
        };
    }
}
