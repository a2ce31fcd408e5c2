package dev.holdfast.server.http.audit;

import dev.holdfast.api.feed.RepublishRequest;
import dev.holdfast.api.feed.Republished;
import dev.holdfast.server.http.common.Bodies;
import dev.holdfast.server.runtime.kafka.Republisher;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.MediaType;
import java.io.InputStream;
import java.util.Objects;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBodySchema;

/** The Kafka feed. */
@Path("/v1/kafka")
@Consumes(MediaType.APPLICATION_JSON)
public final class KafkaResource {
    private final Republisher republisher;

    KafkaResource(Republisher republisher) {
        this.republisher = republisher;
    }

    @POST
    @Path("republish")
    @Operation(summary = "Copy the next 20,000 events of the log to another topic")
    @RequestBodySchema(RepublishRequest.class)
    public Republished republish(InputStream body) {
        RepublishRequest request = Bodies.fromUser(body, RepublishRequest.class);
        return republisher.republish(
                Bodies.required(request.topic(), "topic", "{\"topic\": \"history\"}")
                        .strip(),
                request.partitions(),
                Objects.requireNonNullElse(request.after(), 0L));
    }
}
