package dev.holdfast.server.runtime.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.http.LogEntry;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.event.EventMetadata;
import dev.holdfast.commands.event.OperationEvent.OperationStarted;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.value.Actor;
import java.time.Instant;
import java.util.HashMap;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.kafka.clients.producer.ProducerRecord;

final class CloudEventsTest {
    @Property(seed = "1", tries = 200)
    void aRecordGivesBackItsStoredRow(@ForAll String note, @ForAll long seed, @ForAll boolean caused) {
        Ids ids = new Ids(new Random(seed));
        OperationId operation = OperationId.next(ids);
        Recorded recorded = new Recorded(
                EventId.next(ids),
                caused ? "data" : null,
                new Origin(Actor.HOLDFAST, new Actor("admin"), operation, caused ? EventId.next(ids) : null),
                new OperationStarted(operation, OperationKind.CREATE, note));
        LogEntry stored = new LogEntry(
                7,
                recorded.id().value(),
                "volume",
                VolumeId.next(ids).value(),
                3,
                Instant.ofEpochMilli(seed & 0xffffffffffL),
                "operation.started",
                "1",
                Json.write(recorded.event()),
                Json.write(new HashMap<>(EventMetadata.of(recorded))),
                new byte[0]);

        ProducerRecord<byte[], byte[]> record =
                new CloudEvents(ClusterId.next(ids), 1).event("topic", null, stored, recorded);
        JsonNode event = Json.read(record.value(), JsonNode.class);

        assertThat(CloudEvents.entry(
                                event,
                                record.headers()
                                        .lastHeader(CloudEvents.METADATA_HEADER)
                                        .value())
                        .chain(new byte[0], 7))
                .isEqualTo(stored.chain(new byte[0], 7));
    }
}
