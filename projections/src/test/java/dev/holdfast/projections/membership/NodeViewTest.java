package dev.holdfast.projections.membership;

import static dev.holdfast.projections.History.IDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.event.NodeEvent.NodeDescribed;
import dev.holdfast.commands.event.NodeEvent.ReachabilityChanged;
import dev.holdfast.commands.event.NodeEvent.SlotReleased;
import dev.holdfast.commands.event.NodeEvent.SlotReserved;
import dev.holdfast.commands.event.NodeEvent.SpaceReleased;
import dev.holdfast.commands.event.NodeEvent.SpaceReserved;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.node.Disk;
import dev.holdfast.commands.value.Size;
import dev.holdfast.projections.History;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

final class NodeViewTest {
    private final History<NodeView> history = new History<>(NodeView::fold);
    private final NodeRef node = History.node("a");
    private final VolumeId volume = VolumeId.next(IDS);
    private final List<DiskId> disks = List.of(DiskId.next(IDS), DiskId.next(IDS));

    @Test
    void aNodeIsAwayUntilItIsHeardAndRemembersSinceWhen() {
        assertThat(history.then(described("1")).reachable()).isFalse();
        assertThat(history.then(new ReachabilityChanged(true)).reachable()).isTrue();
        assertThat(history.then(new ReachabilityChanged(false)).awaySince()).isEqualTo(history.now());
    }

    @Test
    void aNewDescriptionKeepsWhatIsReserved() {
        OperationId rebuild = OperationId.next(IDS);

        NodeView view = history.then(
                described("1"),
                new SlotReserved(volume, rebuild),
                new SpaceReserved(disks.get(0), volume, ReplicaId.next(IDS), new Size(7)),
                described("2"));

        assertThat(view.description().version()).isEqualTo("2");
        assertThat(disks).map(view::reservedOn).containsExactly(new Size(7), Size.ZERO);
        assertThat(view.rebuilds()).isOne();
        assertThat(history.then(new SlotReleased(rebuild)).rebuilds()).isZero();
    }

    @Property(seed = "1", tries = 100)
    void eachDiskHasExactlyWhatIsReservedAndNotYetReleased(@ForAll Random random) {
        History<NodeView> tried = new History<>(NodeView::fold);
        tried.then(described("1"));
        List<SpaceReserved> held = new ArrayList<>();
        for (int step = 0; step < 20; step++) {
            if (held.isEmpty() || random.nextBoolean()) {
                held.add(new SpaceReserved(
                        disks.get(random.nextInt(2)), volume, ReplicaId.next(IDS), new Size(random.nextInt(1000))));
                tried.then(held.get(held.size() - 1));
            } else {
                SpaceReserved space = held.remove(random.nextInt(held.size()));
                tried.then(new SpaceReleased(space.diskId(), volume, space.replicaId(), space.sizeBytes()));
            }
        }

        assertThat(disks)
                .allSatisfy(disk -> assertThat(tried.view().reservedOn(disk))
                        .isEqualTo(held.stream()
                                .filter(space -> space.diskId().equals(disk))
                                .map(SpaceReserved::sizeBytes)
                                .reduce(Size.ZERO, Size::plus)));
    }

    private NodeDescribed described(String version) {
        return new NodeDescribed(
                node,
                version,
                null,
                List.of(),
                disks.stream().map(disk -> new Disk(disk, Size.gibibytes(1))).toList());
    }
}
