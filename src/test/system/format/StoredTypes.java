package system.format;

import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.commands.backup.TargetSecrets;
import dev.holdfast.commands.event.EventTypes;
import dev.holdfast.commands.order.NodeOrder;
import dev.holdfast.commands.order.NodeOutcome;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.recovery.ClusterRecoveryRecord;
import dev.holdfast.commands.recovery.VolumeRecoveryRecord;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.volume.Difference;
import dev.holdfast.host.process.ProcessId;
import dev.holdfast.host.tls.Pin;
import dev.holdfast.projections.backup.TargetView;
import dev.holdfast.projections.membership.ClusterSummary;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.projections.order.OpenOrderView;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.sagas.SagaState;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import system.harness.Unchecked;

/** Everything that is stored as JSON, under the name that its sample has. */
final class StoredTypes {
    /** By the file that has their samples. A member of a family is read as that family. */
    static final Map<String, Map<String, Class<?>>> BY_FILE = Map.of(
            "events",
            events(),
            "orders",
            family(Order.class),
            "outcomes",
            family(Outcome.class),
            "node-orders",
            family(NodeOrder.class),
            "node-outcomes",
            family(NodeOutcome.class),
            "differences",
            family(Difference.class),
            "rows",
            Map.of(
                    "view_cluster",
                    ClusterSummary.class,
                    "view_nodes",
                    NodeView.class,
                    "view_volumes",
                    VolumeView.class,
                    "view_operations",
                    OperationView.class,
                    "view_targets",
                    TargetView.class,
                    "target_secrets",
                    TargetSecrets.class,
                    "view_orders",
                    OpenOrderView.class,
                    "saga-run",
                    SagaState.class,
                    "key_holders",
                    hidden("server.runtime.keys.KeyHolder"),
                    "deadlines",
                    hidden("server.runtime.saga.Deadlines$Due")),
            "node-files",
            Map.of(
                    "identity",
                    hidden("agent.store.NodeIdentity"),
                    "disk",
                    hidden("agent.store.DiskDirectory$Stamp"),
                    "pools",
                    hidden("agent.zfs.PoolSetup$Remembered"),
                    "dataset",
                    hidden("agent.fence.DatasetRecord"),
                    "named-disks",
                    hidden("agent.store.DiskSetup$Remembered"),
                    "replica",
                    hidden("agent.fence.ReplicaStamp"),
                    "volume",
                    hidden("agent.fence.VolumeRecord"),
                    "attachment",
                    hidden("agent.attachment.AttachmentRecord"),
                    "replica-server",
                    hidden("agent.replica.ReplicaServer$ServerRecord"),
                    "last-event",
                    AgentProtocol.LogMark.class),
            "host-files",
            Map.ofEntries(
                    Map.entry("release", hidden("agent.release.ReleaseRecord")),
                    Map.entry("retiring", hidden("agent.replica.ReplicaServer$Retiring")),
                    Map.entry("ring", hidden("agent.ring.RingDriver$RingRecord")),
                    Map.entry("removed", hidden("agent.Agent$Removed")),
                    Map.entry("manifest", hidden("agent.release.Release$Manifest")),
                    Map.entry("engine", hidden("agent.engine.EngineProcesses$Stored")),
                    Map.entry("server-ca", Pin.class),
                    Map.entry("seal", hidden("agent.replica.ReplicaBaseline")),
                    Map.entry("keyring", hidden("agent.keys.Keyring")),
                    Map.entry("gateway", hidden("agent.replica.TransferGateways$GatewayRecord")),
                    Map.entry("ring-daemon", ProcessId.class)),
            "recovery",
            Map.ofEntries(
                    Map.entry("volume-note", VolumeRecoveryRecord.class),
                    Map.entry("roster-note", ClusterRecoveryRecord.class),
                    Map.entry("witness", hidden("server.runtime.recovery.LastEventFile$Seen"))));

    private StoredTypes() {}

    /** The constants of every enum that a stored type holds, however deep, as they are spelled. */
    static Map<String, List<String>> constants() {
        Set<Class<?>> reached = new HashSet<>();
        BY_FILE.values().forEach(types -> types.values().forEach(type -> reach(type, reached)));
        return reached.stream()
                .filter(Class::isEnum)
                .collect(Collectors.toMap(
                        type -> type.getName().replaceAll(".*\\.", "").replace('$', '.'),
                        type -> Stream.of(type.getEnumConstants())
                                .map(constant -> TypeNames.spell((Enum<?>) constant))
                                .sorted()
                                .toList()));
    }

    private static void reach(Type generic, Set<Class<?>> reached) {
        if (generic instanceof ParameterizedType collection) {
            Stream.of(collection.getActualTypeArguments()).forEach(argument -> reach(argument, reached));
        } else if (generic instanceof Class<?> type && reached.add(type)) {
            if (type.isRecord()) {
                Stream.of(type.getRecordComponents()).forEach(field -> reach(field.getGenericType(), reached));
            } else if (type.isSealed()) {
                Stream.of(type.getPermittedSubclasses()).forEach(member -> reach(member, reached));
            }
        }
    }

    private static Map<String, Class<?>> events() {
        Map<String, Class<?>> types = new TreeMap<>();
        EventTypes.all()
                .forEach((name, type) ->
                        types.put(name + ".v" + TypeNames.named(type).revision(), type));
        return types;
    }

    private static Map<String, Class<?>> family(Class<?> family) {
        return TypeNames.of(family).keySet().stream().collect(Collectors.toMap(name -> name, name -> family));
    }

    private static Class<?> hidden(String name) {
        return Unchecked.get(() -> Class.forName("dev.holdfast." + name));
    }
}
