package dev.holdfast.api.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.api.agent.NodeProtocol;
import dev.holdfast.api.http.ChangeResult;
import dev.holdfast.api.http.DetachRequest;
import dev.holdfast.api.http.NodeInfo;
import dev.holdfast.api.http.Problem;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.EventTypes;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.node.Inventory;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.commands.volume.VolumeRequest;
import java.time.Instant;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

final class JsonTest {
    private static final String REPLICA = "rep-00000000000000000000";

    @Property(seed = "1", tries = 20)
    void everyEventSurvivesARoundTrip(@ForAll long seed) {
        RandomValues values = new RandomValues(seed);

        for (Class<? extends Event> type : EventTypes.all().values()) {
            assertRoundTrip(values.next(type), type);
        }
    }

    @Property(seed = "1", tries = 100)
    void everyMessageToOrFromAnAgentSurvivesARoundTrip(@ForAll long seed) {
        RandomValues values = new RandomValues(seed);

        for (Class<?> protocol : List.of(AgentProtocol.class, NodeProtocol.class)) {
            for (Class<?> type : protocol.getDeclaredClasses()) {
                assertRoundTrip(values.next(type), type);
            }
        }
        assertRoundTrip(values.next(Inventory.class), Inventory.class);
    }

    @Property(seed = "1", tries = 50)
    void everyResourceSurvivesARoundTrip(@ForAll long seed) {
        RandomValues values = new RandomValues(seed);

        for (Class<?> type :
                List.of(VolumeInfo.class, NodeInfo.class, ChangeResult.class, Problem.class, VolumeRequest.class)) {
            assertRoundTrip(values.next(type), type);
        }
    }

    @Test
    void theVocabularyIsSpelledAsPlainStringsAndNumbers() {
        List<Object> values =
                List.of(new ReplicaId(REPLICA), Size.mebibytes(1), new Epoch(3), ReplicaState.IN_SYNC, Instant.EPOCH);

        assertThat(new String(Json.write(values), UTF_8))
                .isEqualTo("[\"" + REPLICA + "\",1048576,3,\"in-sync\",\"1970-01-01T00:00:00Z\"]");
    }

    @Test
    void aFieldThatALaterReleaseAddedIsIgnored() {
        assertThat(read("{\"later\": [1], \"type\": \"done\"}", Outcome.class)).isEqualTo(new Outcome.Done());
    }

    @Test
    void anOrderOrAStateThatIsNotKnownIsNeverGuessedAt() {
        assertThatThrownBy(() -> read("{\"type\": \"format-disk\"}", Order.class))
                .hasMessageContaining("format-disk");
        assertThatThrownBy(() -> read("\"IN_SYNC\"", ReplicaState.class)).hasMessageContaining("in-sync");
    }

    @Test
    void anIdIsCheckedAsItIsRead() {
        assertThatThrownBy(() -> read("{\"attachmentId\": \"../x\"}", DetachRequest.class))
                .hasRootCauseInstanceOf(RefusedException.class);
    }

    @Test
    void aVolumeWithoutConditionsOrSnapshotsIsRead() {
        VolumeInfo volume = read("{\"name\": \"db\", \"kind\": \"local\"}", VolumeInfo.class);

        assertThat(volume.conditions()).isEmpty();
        assertThat(volume.snapshots()).isEmpty();
    }

    private static void assertRoundTrip(Object value, Class<?> type) {
        assertThat(Json.read(Json.write(value), type)).isEqualTo(value);
    }

    private static <T> T read(String json, Class<T> type) {
        return Json.read(json.getBytes(UTF_8), type);
    }
}
