package dev.holdfast.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.agent.rig.Node;
import dev.holdfast.agent.rig.Programs;
import dev.holdfast.agent.rig.Rig;
import dev.holdfast.agent.rig.StandInServer;
import dev.holdfast.agent.rig.Volume;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A rebuild's orders arrive after its volume has detached, and a smaller volume's replica has the target's address. */
@Timeout(120)
class StaleRebuildTest {
    private static Rig rig;
    private static Node source;
    private static Node target;

    @BeforeAll
    static void startAgents(@TempDir Path root) throws IOException {
        rig = new Rig(root);
        source = rig.add("source");
        target = rig.add("target", "target", "--join=" + StandInServer.JOIN_TOKEN, "--nbd-port=" + Programs.freePort());
    }

    @AfterAll
    static void stopAgents() throws IOException {
        rig.close();
    }

    @Test
    void everyStaleOrderIsRefusedAndTheOtherReplicaKeepsItsSizeAndBytes() throws IOException {
        Volume large = rig.volume(64, source).attach(source);
        large.io("write -P 1 0 64M");
        Volume.Rebuild rebuild = large.prepareRebuild(target);
        Order create = large.createOrder(rebuild.target());
        Order export = large.exportOrder(rebuild.target());
        CompletableFuture<Outcome> overtaken = large.startSlowly(rebuild);
        large.detach();
        assertThat(large.delete(rebuild.target())).isEqualTo(Volume.DONE);
        target.crashReplicaServer();
        Volume small = rig.volume(32, target).attach(target);
        small.io("write -P 2 0 32M", "flush");
        assertThat(small.lastStart.replicas().get(0).port())
                .isEqualTo(rebuild.copy().target().port());
        byte[] before = Files.readAllBytes(small.members.get(0).layer());

        List<Outcome> answers = List.of(
                Programs.answerOf(overtaken),
                source.order(rebuild.copy()),
                source.order(rebuild.splice()),
                target.order(create),
                target.order(export));

        assertThat(answers).map(Volume::codeOf).containsOnly(FailureCode.STALE);
        assertThat(target.directoryOf(rebuild.target().id())).doesNotExist();
        small.io("read -P 2 0 32M");
        assertThat(Arrays.mismatch(Files.readAllBytes(small.members.get(0).layer()), before))
                .isEqualTo(-1);
        assertThat(target.order(new Order.VerifyReplica(
                        small.id, small.epoch, small.members.get(0).id(), small.size)))
                .isEqualTo(Volume.DONE);
    }

    @Test
    void aLateSpliceOfADeletedTargetLeavesTheLiveEngineServing() {
        Volume volume = rig.volume(16, source).attach(source);
        Volume.Rebuild rebuild = volume.prepareRebuild(target);
        assertThat(source.order(rebuild.copy())).isInstanceOf(Outcome.Copied.class);
        assertThat(volume.delete(rebuild.target())).isEqualTo(Volume.DONE);

        assertThat(Volume.codeOf(source.order(rebuild.splice()))).isEqualTo(FailureCode.ERROR);
        volume.io("write -P 1 0 1M", "flush");
        volume.reconfigure();
        assertThat(Volume.codeOf(source.order(rebuild.splice()))).isEqualTo(FailureCode.STALE);
        volume.io("read -P 1 0 1M", "write -P 2 0 1M", "flush");
    }

    @Test
    void aCurrentCopyThatNamesASmallerVolumesReplicaWritesNothing() {
        Volume large = rig.volume(64, source).attach(source);
        Volume small = rig.volume(32, target).attach(target);
        small.io("write -P 2 0 32M");
        assertThat(large.epoch).as("the export's name matches").isEqualTo(small.epoch);

        Outcome answer = source.order(new Order.CopyReplica(
                large.id,
                large.epoch,
                large.attachment,
                OperationId.next(StandInServer.IDS),
                small.lastStart.replicas().get(0)));

        assertThat(Volume.codeOf(answer)).isEqualTo(FailureCode.ERROR);
        small.io("read -P 2 0 32M");
    }
}
