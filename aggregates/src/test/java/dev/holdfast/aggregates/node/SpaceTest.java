package dev.holdfast.aggregates.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.event.NodeEvent.SpaceReserved;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.Size;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

final class SpaceTest {
    @Property(tries = 50, seed = "1")
    void theSumsAreAlwaysThoseOfTheReplicas(@ForAll long seed) {
        Random random = new Random(seed);
        Ids ids = new Ids(random);
        List<DiskId> disks = List.of(DiskId.next(ids), DiskId.next(ids));
        List<ReplicaId> replicas =
                Stream.generate(() -> ReplicaId.next(ids)).limit(8).toList();
        Map<ReplicaId, SpaceReserved> held = new HashMap<>();
        Space space = Space.NONE;

        for (int step = 0; step < 100; step++) {
            ReplicaId replica = replicas.get(random.nextInt(replicas.size()));
            if (random.nextBoolean()) {
                SpaceReserved reserved = new SpaceReserved(
                        disks.get(random.nextInt(2)),
                        VolumeId.next(ids),
                        replica,
                        Size.mebibytes(1 + random.nextInt(9)));
                held.put(replica, reserved);
                space = space.with(reserved);
            } else {
                held.remove(replica);
                space = space.without(replica);
            }

            assertThat(space.byReplica()).isEqualTo(held);
            for (DiskId disk : disks) {
                assertThat(space.on(disk).bytes())
                        .isEqualTo(held.values().stream()
                                .filter(each -> each.diskId().equals(disk))
                                .mapToLong(each -> each.sizeBytes().bytes())
                                .sum());
            }
        }
    }
}
