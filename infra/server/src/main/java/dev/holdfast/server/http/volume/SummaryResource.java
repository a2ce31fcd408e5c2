package dev.holdfast.server.http.volume;

import dev.holdfast.api.http.Summary;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.VolumeState;
import dev.holdfast.projections.store.Views;
import dev.holdfast.projections.store.VolumeSearch;
import dev.holdfast.projections.store.VolumeSearch.Tally;
import dev.holdfast.server.views.ViewReader;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.eclipse.microprofile.openapi.annotations.Operation;

/** Counts, for a client that would otherwise read every volume. */
@Path("/v1/summary")
public final class SummaryResource {
    private final ViewReader views;

    SummaryResource(ViewReader views) {
        this.views = views;
    }

    @GET
    @Operation(summary = "Count the volumes by health and by state, and the running operations")
    public Summary getSummary(@BeanParam VolumeQuery filter) {
        long position = views.awaitHead();
        return views.peek(current -> summarise(current, filter.in(current), position));
    }

    /** The metrics have the same counts. */
    public static Summary summarise(Views current, VolumeSearch search, long position) {
        List<Tally> tallies = current.tally(search);
        return new Summary(
                position,
                tallies.stream().mapToLong(Tally::count).sum(),
                tallies.stream().mapToLong(Tally::bytes).sum(),
                count(tallies, Tally::health, Health.values()),
                count(tallies, Tally::state, VolumeState.values()),
                current.runningOperations());
    }

    private static Map<String, Long> count(List<Tally> tallies, Function<Tally, String> key, Enum<?>[] all) {
        Map<String, Long> counts = new LinkedHashMap<>();
        Stream.of(all).forEach(each -> counts.put(TypeNames.spell(each), 0L));
        tallies.forEach(tally -> counts.merge(key.apply(tally), tally.count(), Long::sum));
        return counts;
    }
}
