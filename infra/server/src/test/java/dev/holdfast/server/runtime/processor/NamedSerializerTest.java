package dev.holdfast.server.runtime.processor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.sagas.axon.OperationSaga;
import java.util.List;
import org.axonframework.eventhandling.GlobalSequenceTrackingToken;
import org.axonframework.serialization.SerializedObject;
import org.axonframework.serialization.SimpleSerializedObject;
import org.junit.jupiter.api.Test;

/** The rows that Axon writes in format 3. Every later release has to read them. */
final class NamedSerializerTest {
    private final NamedSerializer serializer = new NamedSerializer();

    @Test
    void aStoredSagaIsReadAndWrittenUnchanged() {
        assertStable("saga.operation", OperationSaga.class, """
                {"run":{"kind":"rebuild","volumeId":"vol-00000000000000000001","operationId":"op-00000000000000000002"}}""");
    }

    @Test
    void aStoredPositionIsReadAndWrittenUnchanged() {
        assertStable("token.position", GlobalSequenceTrackingToken.class, "{\"globalIndex\":42}");
    }

    private void assertStable(String name, Class<?> type, String json) {
        Object read = serializer.deserialize(new SimpleSerializedObject<>(json, String.class, name, "1"));
        SerializedObject<String> written = serializer.serialize(read, String.class);

        assertThat(read).isInstanceOf(type);
        assertThat(List.of(written.getType().getName(), written.getType().getRevision(), written.getData()))
                .containsExactly(name, "1", json);
    }
}
