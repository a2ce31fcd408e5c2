package dev.holdfast.server.runtime.keys;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.aggregates.node.NodeStanding;
import dev.holdfast.api.agent.KeyProtocol;
import dev.holdfast.api.agent.KeyProtocol.Pair;
import dev.holdfast.api.agent.KeyProtocol.Stage;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.event.NodeEvent;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.upgrade.Upgrade;
import dev.holdfast.commands.upgrade.UpgradePlan;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Version;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.server.runtime.keys.KeySnapshot.Member;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

final class KeySnapshotTest {
    private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
    private static final Instant LATER = START.plus(KeySnapshot.ABSENCE).plusSeconds(1);
    private static final NodeRef A = new NodeRef(NodeId.next(Ids.secure()), new NodeName("a"));
    private static final NodeRef B = new NodeRef(NodeId.next(Ids.secure()), new NodeName("b"));
    private static final KeySecrets FIRST = KeySecrets.first(START);
    private static final KeySecrets ACCEPTING = FIRST.rotatedFrom(FIRST.stage().generation(), START);
    private static final List<NodeView> UP = List.of(view(A, "0.4.0", null), view(B, "0.4.0", null));

    @Test
    void eachDirectionHasItsOwnKeyOnWhichBothEndsAgreeUntilOneIsReclaimed() {
        Member a = member(A, FIRST.stage());
        Member b = member(B, FIRST.stage());
        KeySnapshot snapshot = new KeySnapshot(FIRST, List.of(a, b));
        Pair atA = snapshot.keysOf(a).peers().get(1).pairs().get(0);
        Pair atB = snapshot.keysOf(b).peers().get(0).pairs().get(0);
        assertThat(atA.outgoing()).isEqualTo(atB.incoming()).isNotEqualTo(atA.incoming());
        assertThat(Json.text(snapshot.keysOf(a))).doesNotContain(FIRST.current());

        KeySnapshot reclaimed = new KeySnapshot(FIRST, List.of(a, new Member(B.id(), "second", b.holder(), START)));
        assertThat(reclaimed.digest()).isNotEqualTo(snapshot.digest());
        assertThat(Json.text(reclaimed.keysOf(a))).doesNotContain(atA.incoming(), atA.outgoing());
    }

    @Test
    void aRotationWaitsOutARestartButNotALongAbsence() {
        KeySnapshot snapshot =
                new KeySnapshot(ACCEPTING, List.of(member(A, ACCEPTING.stage()), member(B, FIRST.stage())));
        List<NodeView> oneAway = List.of(view(A, "0.4.0", null), view(B, "0.4.0", START));
        assertThat(snapshot.awaited(UP, LATER)).containsExactly(B.name());
        assertThat(snapshot.awaited(oneAway, START.plusSeconds(5))).containsExactly(B.name());
        assertThat(snapshot.awaited(oneAway, LATER)).isEmpty();
        assertThat(snapshot.behind(oneAway, LATER)).containsExactly(B.name());
    }

    @Test
    void oldKeysOutlastTheHandshakesThatBeganWithThem() {
        KeySecrets using = ACCEPTING.advanced(START);
        KeySnapshot snapshot = new KeySnapshot(using, List.of(member(A, using.stage()), member(B, using.stage())));
        assertThat(snapshot.awaited(UP, START)).hasSize(2);
        assertThat(snapshot.awaited(UP, LATER)).isEmpty();
    }

    @Test
    void theSharedKeyStaysWhileANodeRunsOrCouldReturnTo030() {
        KeySecrets shared = KeySecrets.sharing(null);
        KeySnapshot upgraded = new KeySnapshot(shared, List.of(member(A, null), member(B, null)));
        assertThat(upgraded.needsSharedKey(upgrade(Upgrade.State.FINALISED), UP))
                .isFalse();
        assertThat(upgraded.needsSharedKey(upgrade(Upgrade.State.COMPLETED), UP))
                .isTrue();
        assertThat(upgraded.needsSharedKey(upgrade(Upgrade.State.ROLLED_BACK), List.of(view(A, "0.3.0", null))))
                .isTrue();

        KeyHolder old = new KeyHolder(true, true, false, null, List.of(), List.of());
        assertThat(new KeySnapshot(shared, List.of(member(A, null), new Member(B.id(), "first", old, START)))
                        .needsSharedKey(Optional.empty(), UP))
                .isTrue();

        KeySecrets using = shared.rotatedFrom(KeyProtocol.SHARED, START).advanced(START);
        assertThat(using.shared()).isEqualTo(shared.shared());
        assertThat(using.advanced(START).shared()).isNull();
    }

    private static Optional<Upgrade> upgrade(Upgrade.State state) {
        UpgradePlan plan = new UpgradePlan(
                new Version("0.4.0"),
                UpgradePlan.Strategy.IN_PLACE,
                List.of(new UpgradePlan.Entry(A, new Version("0.3.0"))),
                List.of(),
                60);
        return Optional.of(new Upgrade(OperationId.next(Ids.secure()), plan, state, null, List.of(), List.of(), null));
    }

    private static Member member(NodeRef node, Stage stage) {
        return new Member(node.id(), "first", new KeyHolder(true, true, true, stage, List.of(), List.of()), START);
    }

    private static NodeView view(NodeRef node, String version, Instant awaySince) {
        return new NodeView(
                new NodeEvent.NodeDescribed(node, version, null, List.of(), List.of()),
                awaySince,
                Map.of(),
                0,
                NodeStanding.OPEN,
                1);
    }
}
