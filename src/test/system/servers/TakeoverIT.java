package system.servers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.commands.value.Size;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Server;
import system.harness.StoryCluster;

/** The hardest loss of one of two servers. {@link SeveralServersIT} has the others. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
final class TakeoverIT {
    @RegisterExtension
    static final StoryCluster STORY =
            new StoryCluster(() -> Cluster.ofNodes(2).servers(2).start());

    @Test
    @Order(1)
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

        // It finds its claims free again, and the log far ahead of where it stood.
        cluster.servers().stream().filter(server -> !server.equals(frozen)).forEach(Server::stop);
        frozen.process().thaw();
        Await.answered("a create", () -> cluster.createVolume("afterwards", Size.mebibytes(1), 2));

        rebuilds.assertEachCopiedOnce();
        Once.assertNothingLostOrDoneTwice(cluster);
        assertThat(Once.nodesLost(cluster)).isEmpty();
    }

    /** The test plays a server that has taken the sagas over, handled a create and stopped. So nothing may come of that create. */
    @Test
    @Order(2)
    void aBatchIsNotCommittedOnceItsClaimHasBeenLostEvenIfTheClaimIsFree() throws SQLException {
        Cluster cluster = STORY.get();
        OperationInfo handled;
        try (java.sql.Connection other = cluster.server().database().holdSagas();
                java.sql.Statement statement = other.createStatement()) {
            handled = cluster.volume("handled").beginCreate(Size.mebibytes(1), 1);
            statement.execute(
                    "update processor_tokens set owner = null, token = convert_to('{\"globalIndex\":' || (select max(position) from events) || '}', 'UTF8') where processor = 'sagas'");
            other.commit();
        }

        cluster.createVolume("later", Size.mebibytes(1), 1);
        assertThat(cluster.api().operation(handled.id(), Duration.ZERO).steps()).isEmpty();
    }
}
