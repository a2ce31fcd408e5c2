package dev.holdfast.commands.ring;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

final class QuorumTest {
    @Property(seed = "1", tries = 300)
    void onlyInTwoNodeModeCanBothSidesOfASplitBeQuorate(
            @ForAll @IntRange(min = 1, max = 40) int votes, @ForAll @IntRange(max = 40) int side) {
        int up = Math.min(side, votes);

        assertThat(new Quorum(votes, up).quorate() && new Quorum(votes, votes - up).quorate())
                .isEqualTo(votes == 2 && up == 1);
    }

    @Property(seed = "1", tries = 100)
    void itTakesExactlyTheFailuresThatItSaysItTolerates(@ForAll @IntRange(min = 1, max = 40) int votes) {
        int left = votes - new Quorum(votes, votes).failuresTolerated();

        assertThat(List.of(new Quorum(votes, left).quorate(), new Quorum(votes, left - 1).quorate()))
                .containsExactly(true, false);
    }
}
