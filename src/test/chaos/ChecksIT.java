package chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Ledger;
import system.harness.LongRun;
import system.harness.Node;
import system.harness.Pid;
import system.harness.SharedCluster;
import system.harness.Volume;

/** Each check of a chaos run notices the damage that it is there for. */
@LongRun
final class ChecksIT {
    @RegisterExtension
    static final SharedCluster SHARED = new SharedCluster(Cluster.ofNodes(2));

    private static final Size SIZE = Size.mebibytes(16);
    private static final Duration PAUSE = Duration.ofMillis(10);

    private final Cluster cluster = SHARED.get();
    private final Findings findings = new Findings(line -> {});
    private final ReplicaAudit audit = new ReplicaAudit(cluster, findings);
    private Volume volume;
    private Ledger ledger;

    @BeforeEach
    void fillAVolume() {
        volume = cluster.createVolume("data", SIZE, 2);
        ledger = Ledger.scattered(volume.attach(cluster.node(1)), 2, SIZE);
        audit.expect(volume.info().id(), SIZE, ledger);
        audit.checkSizes();
        audit.checkContents(volume.info());
        assertThat(findings.isEmpty()).isTrue();
    }

    @Test
    void aReplicaThatHasGrownIsAWrongReplica() {
        volume.detach();
        cluster.sandbox().run("qemu-img", "resize", secondReplica(), "32M");

        audit.checkSizes();

        assertFound(Findings.Check.WRONG_REPLICA, "32Mi instead of 16Mi");
    }

    @Test
    void aReplicaThatDiffersIsAWrongReplica() {
        volume.detach();
        cluster.sandbox().run("qemu-io", "-c", "write -P 7 8M 512", secondReplica());

        audit.checkContents(volume.info());

        assertFound(Findings.Check.WRONG_REPLICA, "differs");
    }

    @Test
    void aWriteThatGetsPastAFenceIsNoticedAndSoAreItsBytes() {
        FenceProbe.write(volume.info(), findings);
        volume.detach();
        audit.checkContents(volume.info());

        assertFound(Findings.Check.FENCE, "data");
        assertFound(Findings.Check.WRONG_REPLICA, "foreign bytes");
    }

    @Test
    void aBlockThatWentBackToZerosIsALostWrite() {
        cluster.sandbox().run("qemu-io", "-f", "raw", "-c", "write -P 0 8M 4k", volume.uri());

        Visit visit = new Visit(volume.info(), ledger, PAUSE, findings);
        Await.until("the writer to start", () -> visit.writes() > 0);
        visit.abandon();

        assertThat(findings.of(Findings.Check.LOST_WRITE)).anyMatch(line -> line.contains("block 256 has version 0"));
    }

    @Test
    void anErrorIsAllowedAfterADetachButNotAfterTheDeathOfTheFrontend() {
        assertThat(causeOfErrorAfter(volume::detach)).isEqualTo(ErrorCause.DETACHED);

        volume.attach(cluster.node(2));
        Pid frontend = cluster.node(2).frontend(volume.info().attachment().id()).orElseThrow();
        assertThat(causeOfErrorAfter(frontend::kill)).isEqualTo(ErrorCause.NOT_ALLOWED);
    }

    @Test
    void aFaultedVolumeExcusesAnErrorOnlyIfAFaultHitItsReplica() {
        volume.setReplicaCount(1);
        Node node = cluster.node(volume.awaitHealthy().replicas().get(0).node());
        Journal journal = new Journal(System.err);

        Visit.Failure failure = errorAfter(() -> journal.record(
                FaultKind.KILL_REPLICA_SERVER, node.toString(), Set.of(node.name()), node.replicaServer()::kill));

        assertThat(ErrorCause.of(failure, history(), journal.entries())).isEqualTo(ErrorCause.LAST_REPLICA_LOST);
        assertThat(ErrorCause.of(failure, history(), List.of())).isEqualTo(ErrorCause.NOT_ALLOWED);
    }

    @Test
    void aPowerCutExcusesAnErrorOnlyOnItsOwnNode() {
        Pid frontend = cluster.node(1).frontend(volume.info().attachment().id()).orElseThrow();
        Journal own = new Journal(System.err);
        Journal other = new Journal(System.err);

        Visit.Failure failure = errorAfter(() -> {
            other.record(FaultKind.POWER_CUT, "node-2", Set.of(cluster.node(2).name()), () -> {});
            own.record(FaultKind.POWER_CUT, "node-1", Set.of(cluster.node(1).name()), frontend::kill);
        });

        assertThat(ErrorCause.of(failure, history(), own.entries())).isEqualTo(ErrorCause.NODE_RESET);
        assertThat(ErrorCause.of(failure, history(), other.entries())).isEqualTo(ErrorCause.NOT_ALLOWED);
    }

    @Test
    void failingDisksExcuseAnErrorOnlyIfNoMemberHasAnother() {
        volume.setReplicaCount(1);
        NodeName holder = volume.await(
                        "to have one replica", info -> info.replicas().size() == 1)
                .replicas()
                .get(0)
                .node();
        volume.detach();
        Node client = volume.bystander();
        volume.attach(client);

        Visit.Failure failure =
                errorAfter(client.frontend(volume.info().attachment().id()).orElseThrow()::kill);

        Function<Set<NodeName>, ErrorCause> cause = nodes -> ErrorCause.of(
                failure, history(), List.of(new Journal.Entry(FaultKind.FAIL_DISK, nodes, Instant.MIN, Instant.MAX)));
        assertThat(cause.apply(Set.of(holder))).isEqualTo(ErrorCause.DISKS_FAILING);
        assertThat(cause.apply(Set.of())).isEqualTo(ErrorCause.NOT_ALLOWED);
    }

    @Test
    void anAgentThatNoFaultKilledHasCrashed() {
        Patrol patrol = new Patrol(cluster, new Claims(), new Lookout(cluster), audit, findings);
        try (patrol) {
            cluster.node(2).kill();
            Await.until("a finding", () -> !findings.isEmpty());
        }

        assertFound(Findings.Check.CRASH, "node-2's agent");
    }

    @Test
    void aSnapshotIsWrongIfItLacksAFlushedWriteOrDiffersOnOneReplica() {
        CopyAudit copies = new CopyAudit(cluster, audit, findings);
        SnapshotName name = new SnapshotName("first");
        cluster.sandbox().run("qemu-io", "-f", "raw", "-c", "write -P 0 8M 4k", volume.uri());
        volume.detach();
        Path frozen = secondReplica();
        cluster.succeed(cluster.api().snapshots().take(volume.name(), name, Cluster.WAIT));
        copies.expect(
                new CopyAudit.Taken(volume.name(), name, ledger.beginMoment().get()));
        cluster.sandbox().run("qemu-io", "-c", "write -P 7 1M 512", frozen);

        copies.checkSnapshots(volume);

        assertThat(findings.of(Findings.Check.WRONG_COPY))
                .anyMatch(line -> line.contains("block 256 has version 0"))
                .anyMatch(line -> line.contains("differs"));
    }

    private ErrorCause causeOfErrorAfter(Runnable cause) {
        Visit.Failure failure = errorAfter(cause);
        return ErrorCause.of(failure, history(), List.of());
    }

    private Visit.Failure errorAfter(Runnable cause) {
        Visit visit = new Visit(volume.info(), ledger, PAUSE, findings);
        Await.until("the writer to start", () -> visit.writes() > 0);
        cause.run();
        Visit.Failure failure = Await.present("an error", visit::failure);
        visit.abandon();
        return failure;
    }

    private History history() {
        return new History(cluster.api().events(volume.name()));
    }

    private Path secondReplica() {
        return volume.file(volume.info().replicas().get(1));
    }

    private void assertFound(Findings.Check check, String text) {
        assertThat(findings.of(check)).singleElement().asString().contains(text);
    }
}
