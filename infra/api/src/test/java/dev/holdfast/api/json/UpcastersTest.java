package dev.holdfast.api.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.commands.event.EventTypes;
import dev.holdfast.commands.value.TypeName;
import dev.holdfast.commands.value.TypeNames;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class UpcastersTest {
    @TypeName(value = "grown", revision = 3)
    record Grown(long bytes) {}

    private final Upcasters upcasters = new Upcasters(Map.of(
            "grown.v1", old -> old.put("kibibytes", old.remove("mebibytes").asLong() * 1024),
            "grown.v2", old -> old.put("bytes", old.remove("kibibytes").asLong() * 1024)));

    @Test
    void eachOlderRevisionGoesThroughEveryLaterStep() {
        assertThat(List.of(
                        read(1, "{\"mebibytes\":2}"), read(2, "{\"kibibytes\":2048}"), read(3, "{\"bytes\":2097152}")))
                .containsOnly(new Grown(2 << 20));
    }

    @Test
    void aNewerRevisionIsRefusedRatherThanMisread() {
        assertThatThrownBy(() -> read(4, "{\"bytes\":1}"))
                .hasMessageContaining("revision 4")
                .hasMessageContaining("up to 3");
    }

    @Test
    void everyRevisionThatWasEverReleasedHasItsStep() {
        assertThat(Upcasters.RELEASED.steps().keySet())
                .containsExactlyInAnyOrderElementsOf(EventTypes.all().values().stream()
                        .map(TypeNames::named)
                        .flatMap(name -> IntStream.range(1, name.revision())
                                .mapToObj(revision -> name.value() + ".v" + revision))
                        .toList());
    }

    private Grown read(int revision, String json) {
        return upcasters.read(Grown.class, revision, json.getBytes(UTF_8));
    }
}
