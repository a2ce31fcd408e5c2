package dev.holdfast.sagas.volume;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.aggregates.decision.Decision;
import dev.holdfast.aggregates.decision.Request;
import dev.holdfast.aggregates.volume.VolumeRules;
import dev.holdfast.aggregates.volume.state.OpenOrders;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Replica;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.VolumeCommand.AttachVolume;
import dev.holdfast.commands.VolumeCommand.CreateVolume;
import dev.holdfast.commands.VolumeCommand.DetachVolume;
import dev.holdfast.commands.VolumeCommand.GiveUp;
import dev.holdfast.commands.VolumeCommand.RemoveReplica;
import dev.holdfast.commands.VolumeCommand.ReportFinding;
import dev.holdfast.commands.VolumeCommand.ReportResult;
import dev.holdfast.commands.VolumeCommand.StartRebuild;
import dev.holdfast.commands.VolumeCommand.TakeStep;
import dev.holdfast.commands.VolumeCommand.UpdateVolume;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.OperationEvent.StepStarted;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Finding;
import dev.holdfast.commands.order.Order.ExportReplica;
import dev.holdfast.commands.order.Order.StartEngine;
import dev.holdfast.commands.order.Order.StopAttachment;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Placement;
import dev.holdfast.commands.volume.Precondition;
import dev.holdfast.commands.volume.VolumeRequest;
import dev.holdfast.commands.volume.VolumeSpec;
import dev.holdfast.sagas.Sagas;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;

/** One volume under the rules alone. The test plays the sagas and the nodes. */
final class Scenario {
    static final Size SIZE = Size.gibibytes(1);

    final Ids ids = new Ids(new Random(1));
    final VolumeId id = VolumeId.next(ids);
    final List<Placement> placements = IntStream.rangeClosed(1, 4)
            .mapToObj(i -> new Placement(
                    ReplicaId.next(ids), new NodeRef(NodeId.next(ids), new NodeName("node-" + i)), DiskId.next(ids)))
            .toList();
    final List<Recorded> log = new ArrayList<>();
    private final VolumeRules rules = new VolumeRules();
    Volume volume = rules.initial();

    /** Whether the nodes serve state records, without which no engine gets a permit. */
    boolean recorded;

    static VolumeSpec spec(int replicas) {
        return new VolumeSpec(SIZE, replicas, Map.of(), List.of());
    }

    static Scenario created(int replicas) {
        Scenario scenario = new Scenario();
        scenario.run(scenario.beginCreate(replicas), Step.CREATE_REPLICAS);
        return scenario;
    }

    static Scenario attached(int replicas) {
        Scenario scenario = created(replicas);
        scenario.start(scenario.attach(0, null));
        scenario.startEngine();
        return scenario;
    }

    OperationId beginCreate(int replicas) {
        return start(new CreateVolume(id, new VolumeName("data"), spec(replicas), placements.subList(0, replicas)));
    }

    /** On the last node, which has no replica yet. */
    OperationId beginRebuild() {
        start(new UpdateVolume(
                id, new VolumeRequest(null, volume.replicas().inSync().size() + 1, null), Precondition.NONE));
        return start(new StartRebuild(id, placements.get(3), node(0)));
    }

    AttachVolume attach(int node, AttachmentId replaces) {
        return new AttachVolume(id, node(node), replaces, false, Precondition.NONE);
    }

    DetachVolume detach() {
        return new DetachVolume(id, null, Precondition.NONE);
    }

    RemoveReplica remove(int replica) {
        return new RemoveReplica(id, replica(replica), Precondition.NONE);
    }

    NodeRef node(int index) {
        return placements.get(index).node();
    }

    ReplicaId replica(int index) {
        return placements.get(index).replicaId();
    }

    AttachmentId attachment() {
        return volume.attachment().orElseThrow().id();
    }

    List<ReplicaId> inSync() {
        return volume.replicas().inSync().stream().map(Replica::id).toList();
    }

    Reply send(VolumeCommand command) {
        Decision decision =
                rules.decide(volume, command, new Request(Origin.of(new Actor("admin")), null, ids, Sagas.FLOWS));
        decision.events().forEach(recorded -> volume = rules.evolve(volume, recorded));
        log.addAll(decision.events());
        return decision.reply();
    }

    OperationId start(VolumeCommand command) {
        return ((Reply.Accepted) send(command)).operationId();
    }

    RefusalCode refusalOf(VolumeCommand command) {
        return ((Reply.Refused) send(command)).refusal().code();
    }

    void take(OperationId operation, Step step) {
        boolean undoing = volume.operations()
                .find(operation)
                .filter(Operation::isAbandoned)
                .flatMap(found -> Sagas.of(found.kind()).anyFlow())
                .filter(flow -> flow.has(step, true))
                .isPresent();
        send(new TakeStep(id, operation, step, undoing));
    }

    void giveUp(OperationId operation, Step step) {
        StepStarted started = events(StepStarted.class).stream()
                .filter(each -> each.operationId().equals(operation) && each.step() == step)
                .reduce((earlier, later) -> later)
                .orElseThrow();
        send(new GiveUp(id, operation, step, started.epoch()));
    }

    /** Takes each step, and has every order that it issues succeed. */
    void run(OperationId operation, Step... steps) {
        for (Step step : steps) {
            take(operation, step);
            Set<OrderId> answered = new HashSet<>();
            for (boolean more = true; more; ) {
                List<OpenOrders.Open> open = volume.orders().all().stream()
                        .filter(each -> each.belongsTo(operation) && answered.add(each.id()))
                        .toList();
                open.forEach(each -> send(success(each)));
                more = !open.isEmpty() && (step == Step.ALIGN_LAYERS || step == Step.EXPORT_RETURNED);
            }
        }
    }

    void startEngine() {
        run(volume.operations().startingEngine().orElseThrow().id(), Step.EXPORT_REPLICAS, Step.START_ENGINE);
    }

    void fail(Fault.Cause cause, int... replicas) {
        List<Fault> faults = IntStream.of(replicas)
                .mapToObj(index -> new Fault(replica(index), cause, "broken"))
                .toList();
        send(new ReportFinding(
                volume.attachment().orElseThrow().node().id(),
                new Finding.ReplicasFailed(id, attachment(), volume.epoch(), faults)));
    }

    ReportResult success(OpenOrders.Open open) {
        Outcome outcome = new Outcome.Done();
        if (open.order() instanceof ExportReplica export) {
            Endpoint endpoint = new Endpoint(export.replicaId(), open.node().toString(), 10809);
            outcome = new Outcome.Exported(recorded ? endpoint.withStateRecord() : endpoint);
        } else if (open.order() instanceof StartEngine) {
            outcome = new Outcome.Started("nbd://frontend", List.of(), null);
        } else if (open.order() instanceof StopAttachment) {
            outcome = new Outcome.Stopped(true, List.of());
        }
        return new ReportResult(id, open.node().id(), open.id(), open.order().epoch(), outcome);
    }

    <T extends Event> List<T> events(Class<T> type) {
        return log.stream()
                .map(Recorded::event)
                .filter(type::isInstance)
                .map(type::cast)
                .toList();
    }

    EventId idOfLast(Class<? extends Event> type) {
        return log.stream()
                .filter(recorded -> type.isInstance(recorded.event()))
                .reduce((earlier, later) -> later)
                .orElseThrow()
                .id();
    }

    void assertRecordsNothing(VolumeCommand command) {
        int before = log.size();
        send(command);
        assertThat(log.subList(before, log.size())).isEmpty();
    }
}
