package dev.holdfast.kubernetes.watch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.kubernetes.watch.NodeRules.Action;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

final class RulesTest {
    private static final Optional<NodeFacts> WELL = Optional.of(new NodeFacts("a", false, false, null));
    private static final Optional<NodeFacts> TAINTED = Optional.of(new NodeFacts("a", false, true, null));
    private static final NodeRules.Member SEEN = new NodeRules.Member(null, false, true, true, false, false, true);

    @Test
    void aStaleViewNeitherFailsOverNorRemoves() {
        assertThat(NodeRules.decide(SEEN, TAINTED, () -> WELL).actions()).isEmpty();
        assertThat(NodeRules.decide(SEEN, Optional.empty(), () -> WELL).actions())
                .isEmpty();

        assertThat(NodeRules.decide(SEEN, TAINTED, () -> TAINTED).actions())
                .containsExactly(Action.CORDON, Action.FAIL_OVER);
        assertThat(NodeRules.decide(SEEN, Optional.empty(), Optional::empty).actions())
                .containsExactly(Action.CORDON, Action.ALERT, Action.REMOVE);
    }

    @Test
    void aMemberThatNeverHadANodeOrHasJustLostItIsOnlyReported() {
        NodeRules.Member outsider = new NodeRules.Member(null, false, true, false, false, false, true);
        NodeRules.Member justDeleted = new NodeRules.Member(null, true, true, true, true, false, false);

        assertThat(NodeRules.decide(outsider, Optional.empty(), Optional::empty).actions())
                .containsExactly(Action.ALERT);
        assertThat(NodeRules.decide(justDeleted, Optional.empty(), Optional::empty)
                        .actions())
                .containsExactly(Action.ALERT);
        assertThat(NodeRules.decide(justDeleted, Optional.empty(), () -> WELL).actions())
                .containsExactly(Action.UNCORDON);
    }

    @Test
    void anOperatorsCordonAndAnAgentsZoneStay() {
        NodeRules.Member member = new NodeRules.Member(new Tag("rack-1"), true, false, true, false, false, false);

        assertThat(NodeRules.decide(member, WELL, () -> WELL).actions()).isEmpty();
    }

    @Property(seed = "1", tries = 500)
    void howeverManyNodesAreDrainedEachVolumeKeepsAReplicaAndTheChoiceSettles(@ForAll long seed) {
        Random random = new Random(seed);
        List<DrainGuardRules.Host> hosts = IntStream.range(0, 5)
                .mapToObj(number -> new DrainGuardRules.Host(
                        new NodeName("n" + number), random.nextInt(3) > 0, random.nextInt(5) > 0, random.nextBoolean()))
                .toList();
        Map<VolumeName, Set<NodeName>> copies = new HashMap<>();
        IntStream.range(0, 3)
                .forEach(number -> copies.put(
                        new VolumeName("v" + number),
                        random.ints(2, 0, 5)
                                .mapToObj(index -> hosts.get(index).name())
                                .collect(Collectors.toSet())));

        Set<NodeName> held = DrainGuardRules.toHold(hosts, copies).keySet();

        copies.values().forEach(nodes -> {
            assertThat(nodes).containsAnyElementsOf(held);
            List<NodeName> dependable = hosts.stream()
                    .filter(DrainGuardRules.Host::dependable)
                    .map(DrainGuardRules.Host::name)
                    .filter(nodes::contains)
                    .toList();
            assertThat(dependable.isEmpty() || dependable.stream().anyMatch(held::contains))
                    .isTrue();
        });
        List<DrainGuardRules.Host> next = hosts.stream()
                .map(host -> new DrainGuardRules.Host(
                        host.name(), host.cordoned(), host.dependable(), held.contains(host.name())))
                .toList();
        assertThat(DrainGuardRules.toHold(next, copies).keySet()).isEqualTo(held);
    }

    @Test
    void aNodeThatWasLetGoKeepsItsTurn() {
        NodeName first = new NodeName("a");
        NodeName draining = new NodeName("b");
        VolumeName volume = new VolumeName("data");

        assertThat(DrainGuardRules.toHold(
                        List.of(
                                new DrainGuardRules.Host(first, true, true, true),
                                new DrainGuardRules.Host(draining, true, true, false)),
                        Map.of(volume, Set.of(first, draining))))
                .isEqualTo(Map.of(first, List.of(volume)));
    }

    @Test
    void oneFailureHoldsUpNothingElseAndIsStillReported() {
        List<Integer> done = new ArrayList<>();

        assertThatThrownBy(() -> NodeSync.tryAll(List.of("1", "refused", "3"), text -> done.add(Integer.valueOf(text))))
                .hasMessageContaining("refused");
        assertThat(done).containsExactly(1, 3);
    }
}
