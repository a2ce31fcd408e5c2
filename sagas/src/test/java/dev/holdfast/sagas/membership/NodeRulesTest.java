package dev.holdfast.sagas.membership;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.aggregates.decision.Decision;
import dev.holdfast.aggregates.decision.Request;
import dev.holdfast.aggregates.node.Node;
import dev.holdfast.aggregates.node.NodeRules;
import dev.holdfast.commands.NodeCommand;
import dev.holdfast.commands.NodeCommand.DescribeNode;
import dev.holdfast.commands.NodeCommand.ReleaseSlot;
import dev.holdfast.commands.NodeCommand.ReleaseSpace;
import dev.holdfast.commands.NodeCommand.ReserveSlot;
import dev.holdfast.commands.NodeCommand.ReserveSpace;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.node.Disk;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.sagas.Sagas;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class NodeRulesTest {
    private static final Size CAPACITY = Size.gibibytes(10);
    private static final int SLOTS = 2;

    @Property(seed = "1", tries = 200)
    void aNodeGrantsExactlyWhatFitsAndRepeatsChangeNothing(@ForAll long seed) {
        Random random = new Random(seed);
        Ids ids = new Ids(random);
        NodeId id = NodeId.next(ids);
        DiskId disk = DiskId.next(ids);
        VolumeId volume = VolumeId.next(ids);
        int percent = 50 + random.nextInt(200);
        NodeRules rules = new NodeRules();
        Node[] node = {rules.initial()};
        Function<NodeCommand, Boolean> granted = command -> {
            Request request = new Request(Origin.of(Actor.HOLDFAST), null, ids, Sagas.FLOWS);
            Decision decision = rules.decide(node[0], command, request);
            decision.events().forEach(recorded -> node[0] = rules.evolve(node[0], recorded));
            assertThat(rules.decide(node[0], command, request).events()).isEmpty();
            return decision.reply() instanceof Reply.Noted;
        };
        assertThat(granted.apply(new DescribeNode(
                        id, new NodeName("node"), "1", null, List.of(), List.of(new Disk(disk, CAPACITY)))))
                .isTrue();
        Deque<ReserveSpace> space = new ArrayDeque<>();
        Deque<OperationId> slots = new ArrayDeque<>();

        for (int i = 0; i < 30; i++) {
            ReserveSpace reserve = new ReserveSpace(
                    id, disk, volume, ReplicaId.next(ids), Size.gibibytes(1 + random.nextInt(6)), percent);
            boolean fits = !space.stream()
                    .map(ReserveSpace::size)
                    .reduce(reserve.size(), Size::plus)
                    .exceeds(CAPACITY.percent(percent));
            assertThat(granted.apply(reserve)).isEqualTo(fits);
            if (fits) {
                space.add(reserve);
            } else if (!space.isEmpty()) {
                assertThat(granted.apply(new ReleaseSpace(id, space.remove().replicaId())))
                        .isTrue();
            }

            OperationId rebuild = OperationId.next(ids);
            assertThat(granted.apply(new ReserveSlot(id, volume, rebuild, SLOTS)))
                    .isEqualTo(slots.size() < SLOTS);
            if (slots.size() < SLOTS) {
                slots.add(rebuild);
            } else if (random.nextBoolean()) {
                assertThat(granted.apply(new ReleaseSlot(id, slots.remove()))).isTrue();
            }
        }
    }
}
