package dev.holdfast.projections.store;

import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.VolumeState;
import dev.holdfast.projections.membership.UnreachableNodes;
import dev.holdfast.projections.volume.VolumeView;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What to look for among the volumes. One has to match all that is given; an empty list means any.
 *
 * @param words each is part of the name, the ID or a label's {@code key=value}, in any letter case
 * @param node holds a replica or the attachment
 */
public record VolumeSearch(
        List<String> words,
        List<VolumeState> states,
        List<Health> healths,
        @Nullable NodeId node) {
    public static final VolumeSearch ALL = new VolumeSearch(List.of(), List.of(), List.of(), null);

    /** Whether an in-sync replica or the attachment is on one of the nodes in the first parameter. */
    static final String USES_NODES = "(string_to_array(synced, ' ') && cast(?1 as text[]) or attached = any(?1))";

    /** The volumes of one health in one state. */
    public record Tally(String health, String state, long count, long bytes) {}

    /** What {@code words} are looked for in. */
    public static String textOf(VolumeView volume) {
        StringBuilder text = new StringBuilder(volume.name() + " " + volume.id());
        volume.spec()
                .labels()
                .forEach(
                        (key, value) -> text.append(' ').append(key).append('=').append(value));
        return text.toString().toLowerCase(Locale.ROOT);
    }

    /** The rule of {@code VolumeHealth}, to go with {@link #conditions}. While every node answers it is a column, which has indexes. */
    static String healthIn(UnreachableNodes unreachable) {
        return unreachable.since().isEmpty()
                ? "health"
                : "case when health = 'healthy' and " + USES_NODES + " then 'degraded' else health end";
    }

    /** In SQL. The first parameter has the unreachable nodes, if there are any. */
    Conditions conditions(UnreachableNodes unreachable) {
        Conditions all = new Conditions();
        if (!unreachable.since().isEmpty()) {
            // It always holds, and binds that parameter for a query that has no other use for it.
            all.and("cardinality(cast(? as text[])) > 0", (Object)
                    unreachable.since().keySet().stream().map(NodeId::value).toArray(String[]::new));
        }
        all.and("live");
        words.forEach(word -> all.and("strpos(words, ?) > 0", word.toLowerCase(Locale.ROOT)));
        all.among("state", states.stream().map(TypeNames::spell).toList());
        all.among(healthIn(unreachable), healths.stream().map(TypeNames::spell).toList());
        if (!healths.isEmpty() && !healths.contains(Health.HEALTHY)) {
            // Spelled out, so that a prepared plan can use the index of the few that are unwell.
            all.and(healthIn(unreachable) + " <> 'healthy'");
        }
        return node == null ? all : all.and("(strpos(nodes, ?) > 0 or attached = ?)", node.value(), node.value());
    }
}
