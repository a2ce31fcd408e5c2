package dev.holdfast.kubernetes.csi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.api.client.ProblemException;
import dev.holdfast.api.http.Problem;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.NodeName;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class CandidatesTest {
    private static final List<NodeName> NODES = List.of(new NodeName("a"), new NodeName("b"), new NodeName("c"));

    private final List<String> tried = new ArrayList<>();

    @Test
    void aNodeThatTheServerFindsFullIsPassedOver() {
        assertThat(create(RefusalCode.NO_ROOM, "a")).isEqualTo("b");
        assertThat(tried).containsExactly("a", "b");
    }

    @Test
    void whenAllAreFullTheMostPreferredOnesRefusalStands() {
        assertThatThrownBy(() -> create(RefusalCode.NO_ROOM, "a", "b", "c")).hasMessageStartingWith("Not on a.");
        assertThat(tried).containsExactly("a", "b", "c");
    }

    @Test
    void anyOtherRefusalEndsTheSearch() {
        assertThatThrownBy(() -> create(RefusalCode.NAME_TAKEN, "a")).isInstanceOf(ProblemException.class);
        assertThat(tried).containsExactly("a");
    }

    private String create(RefusalCode code, String... refused) {
        return LocalPlacement.onFirstWithRoom(NODES, node -> {
            tried.add(node.value());
            if (List.of(refused).contains(node.value())) {
                throw new ProblemException(Problem.of(code.because("Not on " + node + ".", "Try another.")));
            }
            return node.value();
        });
    }
}
