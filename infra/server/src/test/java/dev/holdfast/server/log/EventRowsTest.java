package dev.holdfast.server.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.http.LogEntry;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.event.EventMetadata;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.event.VolumeEvent.HealthChanged;
import dev.holdfast.commands.volume.Health;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** A row of the log in format 3. Every later release has to read it, and give it the same hash. */
final class EventRowsTest {
    private static final String METADATA = """
            {"actor":"node:node-1","causedBy":"evt-00000000000000000001","id":"evt-00000000000000000002",\
            "initiatedBy":"admin","operationId":"op-00000000000000000003","subject":"data"}""";

    private final LogEntry row = new LogEntry(
            7,
            "evt-00000000000000000002",
            "volume",
            "vol-00000000000000000004",
            5,
            Instant.parse("2026-01-01T00:00:00.123Z"),
            "volume.health-changed",
            "1",
            "{\"from\":\"healthy\",\"to\":\"degraded\"}".getBytes(UTF_8),
            METADATA.getBytes(UTF_8),
            new byte[0]);

    @Test
    void itsEventAndItsOriginAreReadAndWrittenUnchanged() {
        Recorded recorded = row.decode().recorded();

        assertThat(recorded.event()).isEqualTo(new HealthChanged(Health.HEALTHY, Health.DEGRADED));
        assertThat(Json.write(EventMetadata.of(recorded))).asString(UTF_8).isEqualTo(METADATA);
    }

    @Test
    void itsHashNeverChanges() {
        assertThat(EventRows.chained(row, row.position() - 1, new byte[] {1, 2}).hash())
                .asHexString()
                .isEqualToIgnoringCase("b2ef0c1a3d7a9f82b80038155e09aeb782e0ba31a7e19dc8d986a4631cabb39d");
    }
}
