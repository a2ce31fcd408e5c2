package dev.holdfast.server.http.volume;

import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.VolumeState;
import dev.holdfast.projections.store.Views;
import dev.holdfast.projections.store.VolumeSearch;
import dev.holdfast.sagas.request.Lookups;
import dev.holdfast.server.http.common.Parameters;
import jakarta.ws.rs.QueryParam;
import java.util.List;
import java.util.stream.Stream;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.jspecify.annotations.Nullable;

/** What volumes are searched by. */
public final class VolumeQuery {
    private static final int MAX_SEARCH_LENGTH = 600;
    private static final int MAX_WORDS = 16;

    @QueryParam("search")
    @Parameter(description = "Words, each a part of the name, the ID or a label's key=value, in any letter case.")
    public @Nullable String search;

    @QueryParam("state")
    @Parameter(description = "States, separated by commas.")
    public @Nullable String state;

    @QueryParam("health")
    @Parameter(description = "Such as degraded,faulted.")
    public @Nullable String health;

    @QueryParam("node")
    @Parameter(description = "Volumes with a replica or their attachment on this node.")
    public @Nullable String node;

    VolumeSearch in(Views current) {
        return new VolumeSearch(
                words(search),
                Parameters.choices("state", state, VolumeState.class),
                Parameters.choices("health", health, Health.class),
                node == null
                        ? null
                        : Lookups.node(current, new NodeName(node)).node().id());
    }

    static List<String> words(@Nullable String given) {
        if (given == null) {
            return List.of();
        }
        List<String> words = Stream.of(given.split("[\\p{Z}\\p{Cc}\\uFEFF]+", -1))
                .filter(word -> !word.isEmpty())
                .toList();
        if (given.length() > MAX_SEARCH_LENGTH || words.size() > MAX_WORDS) {
            throw Parameters.invalid(
                    "search", given, "Use at most " + MAX_WORDS + " words and " + MAX_SEARCH_LENGTH + " characters.");
        }
        return words;
    }
}
