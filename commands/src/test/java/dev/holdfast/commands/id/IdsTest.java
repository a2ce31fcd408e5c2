package dev.holdfast.commands.id;

import static dev.holdfast.commands.refusal.Refusals.refused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.refusal.RefusalCode;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class IdsTest {
    @Property(seed = "1", tries = 50)
    void aSeedReplaysTheSameIdsAndNoneComesTwice(@ForAll long seed) {
        assertThat(hundredFrom(seed)).isEqualTo(hundredFrom(seed)).doesNotHaveDuplicates();
    }

    @Property(seed = "1", tries = 100)
    void anIdIsRecognisedInAnyLetterCaseButOnlyAsItsOwnKind(@ForAll long seed) {
        ReplicaId id = ReplicaId.next(new Ids(new SplittableRandom(seed)));

        assertThat(new ReplicaId(id.value().toUpperCase(Locale.ROOT) + "\n")).isEqualTo(id);
        assertThat(refused(RefusalCode.INVALID_ID, () -> new VolumeId(id.value())))
                .contains("vol-");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "rep-",
                "rep-0000000000000000000",
                "rep-000000000000000000000",
                "rep-../00000000000000000",
                "rep-000000000,0000000000",
                "rep-000000000\0000000000000"
            })
    void nothingThatCouldChangeAPathOrAnOptionIsAnId(String text) {
        refused(RefusalCode.INVALID_ID, () -> new ReplicaId(text));
    }

    private static List<VolumeId> hundredFrom(long seed) {
        Ids ids = new Ids(new SplittableRandom(seed));
        return Stream.generate(() -> VolumeId.next(ids)).limit(100).toList();
    }
}
