package dev.holdfast.cli;

import dev.holdfast.api.http.EventInfo;
import dev.holdfast.api.http.NodeInfo;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.EventTypes;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.node.NodeState;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.summary.Progress;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.Limits;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.commands.volume.VolumeKind;
import dev.holdfast.commands.volume.VolumeState;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** What a server might say. */
final class Samples {
    private static final Ids IDS = new Ids(new Random(1));
    private static final Instant THEN = Instant.parse("2026-01-01T00:00:00Z");

    static final VolumeId VOLUME = VolumeId.next(IDS);
    static final VolumeId LATER_VOLUME = VolumeId.next(IDS);
    static final AttachmentId ATTACHMENT = AttachmentId.next(IDS);
    static final ReplicaId FIRST_REPLICA = ReplicaId.next(IDS);
    static final ReplicaId SECOND_REPLICA = ReplicaId.next(IDS);
    static final OperationId OPERATION = OperationId.next(IDS);
    static final EventId EVENT = EventId.next(IDS);
    static final String URI = "nbd+unix:///data?socket=/run/gate.sock";

    private Samples() {}

    static VolumeInfo healthy() {
        return volume(VOLUME, Map.of("team", "search", "tier", "hot"), true, null);
    }

    static VolumeInfo rebuilding(long copiedMebibytes) {
        return volume(
                VOLUME, Map.of(), true, new Progress(Size.mebibytes(copiedMebibytes), Size.gibibytes(1), 8 << 20, 96L));
    }

    static VolumeInfo volume(VolumeId id, Map<String, String> labels, boolean attached, Progress rebuild) {
        NodeName first = new NodeName("node-1");
        ReplicaState second = rebuild == null ? ReplicaState.IN_SYNC : ReplicaState.REBUILDING;
        return new VolumeInfo(
                new VolumeName("data"),
                id,
                7,
                labels,
                Size.gibibytes(1),
                Size.gibibytes(1),
                2,
                List.of(),
                attached ? VolumeState.ATTACHED : VolumeState.DETACHED,
                rebuild == null ? Health.HEALTHY : Health.DEGRADED,
                List.of(),
                new Epoch(1),
                attached ? new VolumeInfo.AttachmentInfo(ATTACHMENT, first, URI, null) : null,
                List.of(
                        new VolumeInfo.ReplicaInfo(FIRST_REPLICA, first, ReplicaState.IN_SYNC, false, null, null),
                        new VolumeInfo.ReplicaInfo(
                                SECOND_REPLICA, new NodeName("node-2"), second, false, null, rebuild)),
                null,
                THEN,
                null,
                0,
                List.of(),
                List.of(),
                VolumeKind.REPLICATED,
                Limits.NONE,
                null,
                null,
                null,
                null);
    }

    static NodeInfo node() {
        return new NodeInfo(
                new NodeName("node-1"),
                NodeId.next(IDS),
                3,
                NodeState.ACTIVE,
                true,
                false,
                "1.0",
                Size.gibibytes(20),
                Size.gibibytes(1),
                0,
                new Tag("rack-1"),
                List.of(new Tag("fast"), new Tag("ssd")),
                List.of(new NodeInfo.DiskInfo(
                        DiskId.next(IDS),
                        "/mnt/ssd",
                        Size.gibibytes(20),
                        Size.gibibytes(1),
                        Size.gibibytes(7),
                        VolumeKind.REPLICATED)),
                List.of(new NodeInfo.DifferenceInfo(
                        "orphan-replica", VOLUME, "/mnt/ssd/replicas/old", "It is not on record.", OPERATION)),
                List.of());
    }

    static OperationInfo operation(OperationState state) {
        Reason reason = state == OperationState.COMPENSATED
                ? new Reason(Reason.Code.OVERTAKEN, "The volume was detached.", EVENT)
                : null;
        return new OperationInfo(
                OPERATION,
                OperationKind.CREATE,
                "data",
                VOLUME.value(),
                null,
                new Actor("admin"),
                null,
                state,
                reason,
                null,
                null,
                List.of(),
                THEN,
                state == OperationState.RUNNING ? null : THEN.plusSeconds(2));
    }

    static EventInfo event(long position, String name, Map<String, ?> data) {
        return new EventInfo(
                position,
                EVENT,
                EventTypes.publicName(name, 1),
                AggregateType.VOLUME,
                VOLUME.value(),
                position,
                "data",
                THEN,
                Actor.HOLDFAST,
                Actor.HOLDFAST,
                null,
                null,
                "00",
                Json.MAPPER.valueToTree(data));
    }
}
