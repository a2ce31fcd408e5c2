package system.schemas;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.holdfast.commands.volume.Difference;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import system.format.StoredSamples;

final class SchemasTest {
    @Test
    void noReleasedEventChangesIncompatibly() throws IOException {
        assertThat(Schemas.released()).containsKey("data/dev.holdfast.volume.health-changed.v1.json");
        assertThat(Schemas.breaks(Schemas.released(), Schemas.generate()))
                .as("changes that would break consumers; add a nullable field or a new type instead")
                .isEmpty();
    }

    @Test
    void thePublishedSchemasAreThoseOfTheCode() throws IOException {
        Map<String, JsonNode> released = Schemas.released();
        Map<String, JsonNode> generated = Schemas.generate();
        assertThat(Stream.concat(released.keySet().stream(), generated.keySet().stream())
                        .distinct())
                .filteredOn(file -> !Objects.equals(released.get(file), generated.get(file)))
                .as(
                        "files in docs/schemas that are out of date; run scripts/schemas, which takes seconds, and commit them")
                .isEmpty();
    }

    @Test
    void everyStoredSamplePassesItsSchemaAndFailsItWithAFieldOfAnotherType() {
        assertThat(StoredSamples.in("events"))
                .as("samples; if a schema is missing, run scripts/schemas")
                .isNotEmpty()
                .allSatisfy(sample -> {
                    String schema = AsyncApi.fileOf("dev.holdfast." + sample.getKey());
                    assertThat(PublishedSchemas.faults(schema, sample.getValue()))
                            .isEmpty();
                    sample.getValue()
                            .fieldNames()
                            .forEachRemaining(field -> assertThat(PublishedSchemas.faults(
                                            schema,
                                            sample.getValue()
                                                    .<ObjectNode>deepCopy()
                                                    .put(field, 0.5)))
                                    .as(field)
                                    .isNotEmpty());
                });
    }

    enum Two {
        A,
        B
    }

    enum Three {
        A,
        B,
        C
    }

    record Part(long size) {}

    record OtherPart(String size) {}

    record Released(String name, Two kind, List<Part> parts) {}

    record Grown(
            String name,
            Three kind,
            List<Part> parts,
            @Nullable String note) {}

    record Renamed(@Nullable String title, Two kind, List<Part> parts) {}

    record Demanding(String name, Two kind, List<Part> parts, int count) {}

    record Loosened(@Nullable String name, Two kind, List<Part> parts) {}

    record Retyped(String name, Two kind, List<OtherPart> parts) {}

    @Test
    void aNullableFieldAndANewValueAreCompatible() {
        assertThat(breaks(Released.class, Grown.class)).isEmpty();
    }

    @Test
    void eachKindOfBreakIsNamed() {
        assertThat(breaks(Released.class, Renamed.class)).containsExactly("event.name is gone");
        assertThat(breaks(Released.class, Demanding.class))
                .containsExactly("event.count is required, and older events lack it");
        assertThat(breaks(Released.class, Loosened.class)).contains("event.name is no longer required");
        assertThat(breaks(Released.class, Retyped.class))
                .containsExactly("event.parts[].size had the type \"integer\", and has \"string\"");
        assertThat(breaks(Grown.class, Released.class))
                .containsExactly("event.kind has lost the value c", "event.note is gone");
        assertThat(Schemas.breaks(Map.of("data/a.json", Shapes.of(Part.class)), Map.of()))
                .containsExactly("data/a.json is gone");
    }

    @Test
    void aBreakInsideAMemberOfAFamilyIsNamed() {
        ObjectNode changed = Shapes.of(Difference.class);
        changed.withObject("/allOf/0/then/properties").remove("replicaId");
        assertThat(Compatibility.breaks("difference", Shapes.of(Difference.class), changed))
                .containsExactly("difference(missing-replica).replicaId is gone");
    }

    private static List<String> breaks(Class<?> released, Class<?> now) {
        return Compatibility.breaks("event", Shapes.of(released), Shapes.of(now));
    }
}
