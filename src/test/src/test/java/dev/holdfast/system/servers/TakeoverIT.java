package dev.holdfast.system.servers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.value.Size;
import dev.holdfast.system.harness.Await;
import dev.holdfast.system.harness.Cluster;
import dev.holdfast.system.harness.Server;
import dev.holdfast.system.harness.StoryCluster;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The hardest loss of one of two servers. {@link SeveralServersIT} has the others. */
final class TakeoverIT {
    @RegisterExtension
    static final StoryCluster STORY =
            new StoryCluster(() -> Cluster.ofNodes(2).servers(2).start());

    @Test
    void aServerThatFreezesWithItsLocksIsReplacedAndRepeatsNothingWhenItThaws() {
        Cluster cluster = STORY.get();
        Server second = cluster.servers().get(1);
        Rebuilds rebuilds = Rebuilds.begin(cluster, 1);
        Await.until(
                "the server that no agent talks to to know of progress and disks",
                () -> second.api().operations(null).stream().anyMatch(operation -> operation.progress() != null)
                        && second.api().nodes().stream()
                                .allMatch(node -> node.disks().get(0).freeBytes() != null));

        Server frozen = Outage.FREEZE_WITH_LOCKS.strike(cluster);
        rebuilds.finish();
        cluster.awaitNoLeaks();

        // With the claims free again, only the fence keeps the thawed server from committing its old batch.
        cluster.servers().stream().filter(server -> !server.equals(frozen)).forEach(Server::stop);
        frozen.process().thaw();
        cluster.createVolume("afterwards", Size.mebibytes(1), 2);

        rebuilds.assertEachCopiedOnce();
        Once.assertNothingLostOrDoneTwice(cluster);
        assertThat(Once.nodesLost(cluster)).isEmpty();
    }
}
