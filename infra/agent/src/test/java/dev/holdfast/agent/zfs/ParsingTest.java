package dev.holdfast.agent.zfs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.Size;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;

class ParsingTest {
    private final Ids ids = new Ids(new SplittableRandom(1));
    private final Dataset.Stamp stamp = new Dataset.Stamp(ClusterId.next(ids), VolumeId.next(ids), ReplicaId.next(ids));

    @Test
    void aPoolIsNamedWithOrWithoutADatasetAndACapacity() {
        assertThat(PoolOption.parseAll(List.of("tank", " fast/holdfast/ ", "tank2/a.b:5Gi")))
                .containsExactly(
                        new PoolOption("tank", null),
                        new PoolOption("fast/holdfast", null),
                        new PoolOption("tank2/a.b", Size.gibibytes(5)));
        assertThatThrownBy(() -> PoolOption.parseAll(List.of("tank/a", "tank"))).hasMessageContaining("overlaps");
    }

    @Property(seed = "1", tries = 500)
    void noNameThatIsTakenCanBeAnOptionASnapshotOrAPath(
            @ForAll @Chars({'a', '-', '/', '@', '.', ' ', '#', '\n'}) @StringLength(max = 6) String text) {
        try {
            assertThat(PoolOption.parse(text).name())
                    .startsWith("a")
                    .doesNotContain("@", "#", " ", "\n", "//", "/.", "/-")
                    .doesNotEndWith("/");
        } catch (UnusableException e) {
            assertThat(e).hasMessageContaining("--zfs-pool");
        }
    }

    @Test
    void aStampCountsWhereItIsSetOrReceivedAndNotWhereItIsInherited() {
        assertThat(Dataset.parse(lines("a", "local") + lines("b", "received") + lines("a/c", "inherited from a")))
                .extracting(dataset -> dataset.bears(stamp))
                .containsExactly(true, true, false);
    }

    @Test
    void onlyALaterSnapshotOrBookmarkBlocksARollback() {
        List<Dataset> family = Dataset.parse(Stream.of(
                        "a@target 20",
                        "a 5",
                        "a/child 30",
                        "a@old 10",
                        "a@new 30",
                        "a#old 10",
                        "a#target 20",
                        "a#new 21")
                .map(line -> line.replace(" ", "\tcreatetxg\t-\t"))
                .collect(Collectors.joining("\n")));

        assertThat(family)
                .filteredOn(other -> other.blocksRollbackTo(family.get(0)))
                .extracting(Dataset::name)
                .containsExactly("a@new", "a#new");
    }

    @Property(seed = "1", tries = 200)
    void nothingInAnotherDatasetsValueSpoilsAStamp(
            @ForAll @Chars({'a', '\t', '\n', '\r', ':', '-'}) @StringLength(max = 12) String value) {
        List<Dataset> found =
                Dataset.parse("tank/x\tdev.holdfast:volume\tlocal\t" + value + "\n" + lines("tank/y", "local"));

        assertThat(found)
                .filteredOn(dataset -> dataset.bears(stamp))
                .extracting(Dataset::name)
                .containsExactly("tank/y");
    }

    private String lines(String name, String source) {
        return stamp.assignments().stream()
                .map(assignment -> name + "\t" + assignment.replace("=", "\t" + source + "\t") + "\n")
                .collect(Collectors.joining());
    }
}
