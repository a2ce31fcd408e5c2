package dev.holdfast.server.http.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.api.http.EventInfo;
import dev.holdfast.api.http.LogEntry;
import dev.holdfast.api.http.Page;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.projections.audit.Search;
import dev.holdfast.server.http.common.PageQuery;
import dev.holdfast.server.http.common.Parameters;
import dev.holdfast.server.views.ViewReader;
import dev.holdfast.server.views.ViewSubscriptions;
import dev.holdfast.server.views.audit.AuditIndex;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.sse.OutboundSseEvent;
import jakarta.ws.rs.sse.Sse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.jspecify.annotations.Nullable;

/** The audit trail. */
@Path("/v1/events")
public final class EventResource {
    private static final int MAX_STREAMS = 100;
    private static final int STREAM_PAGE = 200;

    /** Proxies close a connection that is silent, and a write is how a client's absence is noticed. */
    private static final Duration KEEP_ALIVE = Duration.ofSeconds(15);

    private final ViewReader views;
    private final AuditIndex index;
    private final ViewSubscriptions subscriptions;
    private final AtomicInteger streams = new AtomicInteger();

    EventResource(ViewReader views, AuditIndex index, ViewSubscriptions subscriptions) {
        this.views = views;
        this.index = index;
        this.subscriptions = subscriptions;
    }

    @GET
    @Operation(summary = "Search events, by position; a name covers every volume that ever had it")
    public Page<EventInfo> listEvents(
            @BeanParam EventQuery filter,
            @QueryParam("order") @Parameter(description = "oldest or newest first.") @Nullable String order,
            @BeanParam PageQuery query) {
        boolean newestFirst = Parameters.newestFirst(order);
        Search search = filter.search();
        long after = Parameters.position(query.after);
        return query.page(
                limit -> newestFirst
                        ? index.latest(
                                search, Math.min(views.awaitHead(), after == 0 ? Long.MAX_VALUE : after - 1), limit)
                        : index.search(search, after, views.awaitHead(), limit),
                LogEntry::position,
                found -> found.stream().map(EventInfo::of).toList());
    }

    /** A page is read only when the client has taken the one before, so a slow client costs no memory, and a waiting one no thread. */
    @GET
    @Path("stream")
    @Produces(MediaType.SERVER_SENT_EVENTS)
    @Operation(summary = "Follow events as server-sent events, whose id is the position")
    @APIResponse(
            responseCode = "200",
            description = "Each data line is one event.",
            content = @Content(mediaType = MediaType.SERVER_SENT_EVENTS, schema = @Schema(ref = "EventInfo")))
    public Multi<OutboundSseEvent> followEvents(
            @BeanParam EventQuery filter,
            @QueryParam("after")
                    @Parameter(description = "A position, or 'now'. Without it, the stream begins at the first event.")
                    @Nullable
                    String after,
            @HeaderParam("Last-Event-ID")
                    @Parameter(description = "Where to resume. It takes the place of 'after'.")
                    @Nullable
                    String lastEventId,
            @Context Sse sse) {
        Search search = filter.search();
        String from = lastEventId == null || lastEventId.isBlank() ? after : lastEventId;
        long head = views.awaitHead();
        AtomicLong read = new AtomicLong("now".equalsIgnoreCase(from) ? head : Parameters.position(from));
        if (read.get() > head) {
            throw RefusalCode.LOG_BEHIND.exception(
                    "The log ends at position " + head + ", before " + read + ".",
                    "It may have been restored from a backup. Follow it from an earlier position.");
        } else if (streams.get() >= MAX_STREAMS) {
            throw RefusalCode.UNAVAILABLE.exception(
                    "This server already has " + MAX_STREAMS + " streams.",
                    "Close one, or read the events from Kafka.");
        }
        Multi<OutboundSseEvent> events = Multi.createBy()
                .repeating()
                .completionStage(() -> CompletableFuture.completedFuture(true)
                        .thenComposeAsync(
                                unused -> subscriptions
                                        .events()
                                        .until(true, KEEP_ALIVE, () -> next(search, read), page -> !page.isEmpty()),
                                Infrastructure.getDefaultWorkerPool()))
                .indefinitely()
                .onItem()
                .transformToIterable(page -> page.isEmpty()
                        ? List.of(sse.newEventBuilder().comment("still here").build())
                        : page.stream().map(event -> message(sse, event)).toList());
        // The first message has the position, so a client that began at 'now' and hears no more still resumes from
        // there.
        OutboundSseEvent greeting =
                sse.newEventBuilder().id(read.toString()).comment("following").build();
        return Multi.createBy()
                .concatenating()
                .streams(Multi.createFrom().item(greeting), events)
                .onSubscription()
                .invoke(streams::incrementAndGet)
                .onTermination()
                .invoke(streams::decrementAndGet);
    }

    private List<LogEntry> next(Search search, AtomicLong read) {
        long head = views.awaitHead();
        List<LogEntry> page = head > read.get() ? index.search(search, read.get(), head, STREAM_PAGE) : List.of();
        read.set(
                page.size() < STREAM_PAGE
                        ? Math.max(head, read.get())
                        : page.get(STREAM_PAGE - 1).position());
        return page;
    }

    private static OutboundSseEvent message(Sse sse, LogEntry event) {
        return sse.newEventBuilder()
                .id(Long.toString(event.position()))
                .mediaType(MediaType.TEXT_PLAIN_TYPE)
                .data(new String(Json.write(EventInfo.of(event)), UTF_8))
                .build();
    }
}
