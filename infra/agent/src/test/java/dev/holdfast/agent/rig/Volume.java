package dev.holdfast.agent.rig;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.EngineTerms;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Finding;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.process.ProcessId;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Plays the control plane's part for one volume, an order at a time. */
public final class Volume {
    public static final Outcome DONE = new Outcome.Done();
    public static final Outcome CLEAN = new Outcome.Stopped(true, List.of());
    public static final Outcome UNCLEAN = new Outcome.Stopped(false, List.of());

    public record Replica(Node node, ReplicaId id) {
        public Path layer() {
            return node.directoryOf(id).resolve("layer-0.qcow2");
        }
    }

    public record Rebuild(Replica target, Order.CopyReplica copy, Order.SpliceReplica splice) {}

    public final VolumeId id = VolumeId.next(StandInServer.IDS);
    public Size size;
    public final List<Replica> members = new ArrayList<>();
    public Epoch epoch = Epoch.FIRST;
    public AttachmentId attachment;
    public Order.StartEngine lastStart;
    public EngineTerms terms = EngineTerms.NONE;
    public boolean diverged;
    public Node host;
    public String uri;

    private final StandInServer server;

    Volume(StandInServer server, Size size) {
        this.server = server;
        this.size = size;
    }

    public static FailureCode codeOf(Outcome outcome) {
        assertThat(outcome).isInstanceOf(Outcome.Failed.class);
        return ((Outcome.Failed) outcome).code();
    }

    public Order.CreateReplica createOrder(Replica replica) {
        return new Order.CreateReplica(id, epoch, replica.id(), replica.node().disk(), size, null);
    }

    public Order.ExportReplica exportOrder(Replica replica) {
        return new Order.ExportReplica(id, epoch, replica.id(), attachment, size, null);
    }

    public Replica create(Node node) {
        return create(node, node.disk());
    }

    public Replica create(Node node, DiskId disk) {
        Replica replica = new Replica(node, ReplicaId.next(StandInServer.IDS));
        assertThat(node.order(new Order.CreateReplica(id, epoch, replica.id(), disk, size, null)))
                .isEqualTo(DONE);
        return replica;
    }

    public Outcome verify(Replica replica) {
        return replica.node().order(new Order.VerifyReplica(id, epoch, replica.id(), size));
    }

    public Endpoint export(Replica replica) {
        Outcome outcome = replica.node().order(exportOrder(replica));
        assertThat(outcome).isInstanceOf(Outcome.Exported.class);
        return ((Outcome.Exported) outcome).endpoint();
    }

    /** Names a new attachment, and starts nothing. */
    public Volume moveTo(Node node) {
        host = node;
        attachment = AttachmentId.next(StandInServer.IDS);
        return this;
    }

    public Volume attach(Node node) {
        moveTo(node).reconfigure();
        return this;
    }

    /** Exports every member in the next epoch, and returns the order that starts its engine. */
    public Order.StartEngine prepareEngine(boolean frontend) {
        epoch = epoch.next();
        lastStart = new Order.StartEngine(
                id,
                epoch,
                attachment,
                size,
                members.stream().map(this::export).toList(),
                frontend,
                members.stream()
                        .skip(1)
                        .filter(member -> diverged)
                        .map(Replica::id)
                        .toList(),
                terms,
                lastStart == null ? null : lastStart.epoch());
        return lastStart;
    }

    public Outcome.Started start(Order.StartEngine order) {
        Outcome outcome = host.order(order);
        assertThat(outcome).isInstanceOf(Outcome.Started.class);
        uri = ((Outcome.Started) outcome).uri();
        return (Outcome.Started) outcome;
    }

    public Outcome.Started reconfigure() {
        return start(prepareEngine(true));
    }

    /** The answer, without the engine's drops. */
    public Outcome stop(boolean drain) {
        epoch = epoch.next();
        return withoutDrops(host.order(new Order.StopAttachment(id, epoch, attachment, drain)));
    }

    public static Outcome withoutDrops(Outcome outcome) {
        return outcome instanceof Outcome.Stopped stopped
                ? new Outcome.Stopped(stopped.clean(), stopped.faults())
                : outcome;
    }

    public void withdraw() {
        for (Replica replica : members) {
            assertThat(replica.node().order(new Order.WithdrawExport(id, epoch, replica.id())))
                    .isEqualTo(DONE);
        }
    }

    public void detach() {
        assertThat(stop(true)).isEqualTo(CLEAN);
        withdraw();
    }

    public Outcome delete(Replica replica) {
        return replica.node().order(new Order.DeleteReplica(id, epoch, replica.id()));
    }

    public Rebuild prepareRebuild(Node node) {
        Replica target = create(node);
        Endpoint endpoint = export(target);
        OperationId operation = OperationId.next(StandInServer.IDS);
        return new Rebuild(
                target,
                new Order.CopyReplica(id, epoch, attachment, operation, endpoint),
                new Order.SpliceReplica(id, epoch, attachment, operation, endpoint, terms));
    }

    /** Slows copies down, starts this one, and returns its pending answer once a heartbeat has shown it. */
    public CompletableFuture<Outcome> startSlowly(Rebuild rebuild) {
        server.limitCopies(1);
        CompletableFuture<Outcome> answer = host.send(rebuild.copy());
        Programs.eventually()
                .until(() -> server.progress.stream()
                        .anyMatch(
                                copy -> copy.operationId().equals(rebuild.copy().rebuildId())));
        return answer;
    }

    /** Runs {@code qemu-io} commands on the URI, and fails if one does. */
    public void io(String... commands) {
        Programs.succeed(Stream.concat(
                        Stream.of("qemu-io", "-f", "raw", uri),
                        Stream.of(commands).flatMap(command -> Stream.of("-c", command)))
                .toArray(String[]::new));
    }

    public void assertReplicasIdentical() {
        for (Replica other : members.subList(1, members.size())) {
            Programs.succeed(
                    "qemu-img",
                    "compare",
                    members.get(0).layer().toString(),
                    other.layer().toString());
        }
    }

    /** Reads through their exports, since their files lack what has not been flushed. */
    public void assertReplicasServeTheSame() {
        List<String> exports = lastStart.replicas().stream()
                .map(each ->
                        "nbd://" + each.host() + ":" + each.port() + "/" + Endpoint.exportName(each.replicaId(), epoch))
                .toList();
        exports.forEach(
                other -> Programs.succeed("qemu-img", "compare", "-f", "raw", "-F", "raw", exports.get(0), other));
    }

    public List<Finding> findings() {
        return server.findings.stream()
                .filter(finding -> finding.volumeId().equals(id))
                .toList();
    }

    public List<Fault> faults() {
        return faultsIn(any -> true);
    }

    /** An engine that has been replaced may have noticed that its exports went, so only this epoch's faults count. */
    public void awaitOnlyFault(ReplicaId replica, Fault.Cause cause) {
        assertThat(Programs.eventually().until(() -> faultsIn(epoch::equals), found -> !found.isEmpty()))
                .extracting(Fault::replicaId, Fault::cause)
                .containsOnly(tuple(replica, cause));
    }

    private List<Fault> faultsIn(Predicate<Epoch> epochs) {
        return findings().stream()
                .flatMap(finding -> finding instanceof Finding.ReplicasFailed failed && epochs.test(failed.epoch())
                        ? failed.faults().stream()
                        : Stream.empty())
                .toList();
    }

    public ProcessId frontend() {
        List<ProcessId> found = host.processes(attachment.value());
        assertThat(found).hasSize(1);
        return found.get(0);
    }

    public Finding engineLost() {
        return new Finding.EngineLost(id, attachment, epoch, null);
    }
}
