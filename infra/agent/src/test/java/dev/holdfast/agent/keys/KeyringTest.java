package dev.holdfast.agent.keys;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.agent.KeyProtocol.Keys;
import dev.holdfast.api.agent.KeyProtocol.Pair;
import dev.holdfast.api.agent.KeyProtocol.Peer;
import dev.holdfast.api.agent.KeyProtocol.Phase;
import dev.holdfast.api.agent.KeyProtocol.Stage;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeId;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

final class KeyringTest {
    private static final NodeId SELF = NodeId.next(Ids.secure());
    private static final NodeId PEER = NodeId.next(Ids.secure());
    private static final Keyring HELD =
            Keyring.EMPTY.updated(keys(new Stage(1, 0, Phase.DROP), false, peer("first", 1)));

    @Test
    void newKeysAreAcceptedBeforeTheyAreUsed() {
        Keyring accepting = HELD.updated(keys(new Stage(2, 1, Phase.ACCEPT), false, peer("first", 2, 1)));
        assertThat(accepting.accepted()).containsExactlyInAnyOrder(PEER + ".2:in2", PEER + ".1:in1");
        assertThat(accepting.towards(SELF, PEER.value())).containsExactly(SELF + ".1:out1", SELF + ".2:out2");

        Keyring using = accepting.updated(keys(new Stage(2, 1, Phase.USE), false, peer("first", 2, 1)));
        assertThat(using.accepted()).isEqualTo(accepting.accepted());
        assertThat(using.towards(SELF, PEER.value())).startsWith(SELF + ".2:out2");
    }

    @Test
    void keysThatTheServerHasLostServeUntilTheRotationDropsThem() {
        Keyring absent = HELD.updated(keys(new Stage(2, 1, Phase.ACCEPT), true, peer(null, 2)));
        Keyring returned = absent.updated(keys(new Stage(2, 1, Phase.ACCEPT), true, peer("first", 2)));
        assertThat(returned.towards(SELF, PEER.value())).startsWith(SELF + ".1:out1");
        assertThat(returned.updated(keys(new Stage(2, 1, Phase.DROP), false, peer("first", 2)))
                        .accepted())
                .containsExactly(PEER + ".2:in2");
    }

    @Test
    void noneOfThemStaysForAMemberThatIsRemovedOrReclaimed() {
        Stage stage = new Stage(2, 1, Phase.ACCEPT);
        assertThat(HELD.updated(keys(stage, true)).accepted()).isEmpty();
        Keyring reclaimed = HELD.updated(keys(stage, true, peer("second", 2)));
        assertThat(reclaimed.accepted()).containsExactly(PEER + ".2:in2");
        assertThat(reclaimed.towards(SELF, PEER.value())).containsExactly(SELF + ".2:out2");
    }

    private static Keys keys(Stage stage, boolean keepOlder, Peer... peers) {
        return new Keys("digest", stage, null, keepOlder, List.of(peers));
    }

    private static Peer peer(String incarnation, long... generations) {
        return new Peer(
                PEER,
                incarnation,
                List.of(),
                LongStream.of(generations)
                        .mapToObj(generation -> new Pair(generation, "out" + generation, "in" + generation))
                        .toList());
    }
}
