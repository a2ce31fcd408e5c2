package dev.holdfast.projections.store;

import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.VolumeState;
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

    Conditions conditions() {
        Conditions all = new Conditions().and("live = true");
        words.forEach(word -> all.and("locate(?, words) > 0", word.toLowerCase(Locale.ROOT)));
        all.among("state", states.stream().map(TypeNames::spell).toList());
        all.among("health", healths.stream().map(TypeNames::spell).toList());
        if (!healths.isEmpty() && !healths.contains(Health.HEALTHY)) {
            // Spelled out, so that a prepared plan can use the index of the few that are unwell.
            all.and("health <> 'healthy'");
        }
        return node == null ? all : all.and("(locate(?, nodes) > 0 or attached = ?)", node.value(), node.value());
    }
}
