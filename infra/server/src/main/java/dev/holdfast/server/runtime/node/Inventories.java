package dev.holdfast.server.runtime.node;

import dev.holdfast.api.http.NodeInfo;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.VolumeCommand.Reconcile;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.node.Inventory;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.volume.Difference;
import dev.holdfast.commands.volume.Difference.MissingReplica;
import dev.holdfast.commands.volume.Difference.OrphanReplica;
import dev.holdfast.commands.volume.Difference.ReturnedReplica;
import dev.holdfast.commands.volume.Difference.StrayProcesses;
import dev.holdfast.projections.store.Views;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.sagas.view.InventoryComparison;
import dev.holdfast.server.peers.SharedHeartbeats;
import dev.holdfast.server.runtime.command.CommandSender;
import dev.holdfast.server.views.ChangedVolumes;
import dev.holdfast.server.views.ViewReader;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each node's last inventory, and asks volumes to mend what differs from the record.
 *
 * <p>An inventory and the views are never from the same moment, so a difference counts only once two reports in a row
 * have shown it.
 */
@Singleton
public final class Inventories {
    /** A mend that did not help is tried again, but not so often that it fills the log. */
    private static final Duration RETRY = Duration.ofMinutes(10);

    private record Sighting(boolean confirmed, @Nullable OperationId mend, long mendedAtNanos) {}

    private record Report(Inventory inventory, long position, Map<Difference, Sighting> sightings) {}

    /** What every server knows of a node's last inventory, whichever of them took it. */
    record Digest(List<Inventory.DiskUsage> disks, List<Difference> sighted, List<NodeInfo.DifferenceInfo> shown) {}

    private final ViewReader views;
    private final CommandSender commands;
    private final ChangedVolumes changes;
    private final Map<NodeId, Report> reports = new ConcurrentHashMap<>();

    private final Map<NodeId, Digest> digests = new ConcurrentHashMap<>();
    private final BiConsumer<NodeId, Digest> others;

    Inventories(ViewReader views, CommandSender commands, SharedHeartbeats sharedHeartbeats, ChangedVolumes changes) {
        this.changes = changes;
        this.others = sharedHeartbeats.on("inventory", Digest.class, this::takenElsewhere);
        this.views = views;
        this.commands = commands;
    }

    public void put(NodeRef node, Inventory inventory) {
        Report last = reports.get(node.id());
        long position = views.awaitHead();
        Map<Difference, Sighting> sightings = new LinkedHashMap<>();
        for (Difference difference : last == null
                ? views.peek(current -> compare(current, node.id(), inventory))
                : compareSince(last, node.id(), inventory, position)) {
            Sighting before = last == null ? null : last.sightings().get(difference);
            sightings.put(difference, before == null ? new Sighting(false, null, 0) : mend(node, difference, before));
        }
        Report report = new Report(inventory, position, sightings);
        reports.put(node.id(), report);
        Digest digest = new Digest(inventory.disks(), List.copyOf(sightings.keySet()), shown(report));
        digests.put(node.id(), digest);
        others.accept(node.id(), digest);
    }

    /** A difference that another server's report lacks has not been seen twice in a row. */
    private void takenElsewhere(NodeId node, Digest digest) {
        digests.put(node, digest);
        reports.computeIfPresent(node, (unused, report) -> {
            Map<Difference, Sighting> still = new LinkedHashMap<>(report.sightings());
            still.keySet().retainAll(digest.sighted());
            return still.isEmpty() ? null : new Report(report.inventory(), report.position(), still);
        });
    }

    public Optional<Inventory.DiskUsage> usageOf(NodeId node, DiskId disk) {
        return Optional.ofNullable(digests.get(node)).stream()
                .flatMap(digest -> digest.disks().stream())
                .filter(usage -> usage.id().equals(disk))
                .findFirst();
    }

    public List<NodeInfo.DifferenceInfo> differencesOf(NodeId node) {
        return Optional.ofNullable(digests.get(node)).map(Digest::shown).orElse(List.of());
    }

    private static List<NodeInfo.DifferenceInfo> shown(Report report) {
        return Stream.of(
                        report.inventory().disks().stream()
                                .filter(disk -> disk.fault() != null)
                                .map(disk -> new NodeInfo.DifferenceInfo(
                                        "read-only-disk",
                                        null,
                                        disk.path(),
                                        "The disk " + disk.id()
                                                + " takes no writes, and gets no new replica until it does. "
                                                + disk.fault(),
                                        null)),
                        report.sightings().entrySet().stream()
                                .filter(entry -> entry.getValue().confirmed())
                                .map(entry ->
                                        present(entry.getKey(), entry.getValue().mend())),
                        report.inventory().strangers().stream()
                                .map(stranger -> new NodeInfo.DifferenceInfo(
                                        TypeNames.spell(stranger.kind()),
                                        null,
                                        stranger.path(),
                                        stranger.detail(),
                                        null)))
                .flatMap(Function.identity())
                .toList();
    }

    private Sighting mend(NodeRef node, Difference difference, Sighting before) {
        if (before.mend() != null && System.nanoTime() - before.mendedAtNanos() < RETRY.toNanos()) {
            return before;
        }
        Reply reply = commands.send(new Reconcile(node, difference), Origin.of(Actor.HOLDFAST));
        return new Sighting(
                true, reply instanceof Reply.Accepted accepted ? accepted.operationId() : null, System.nanoTime());
    }

    /** A volume that agreed at the last report still does, unless it has had an event or the node lists it otherwise. */
    private List<Difference> compareSince(Report last, NodeId node, Inventory inventory, long position) {
        Set<VolumeId> held = volumesOf(inventory, Inventory.EMPTY).collect(Collectors.toSet());
        Set<VolumeId> suspects = new LinkedHashSet<>();
        last.sightings().keySet().forEach(difference -> suspects.add(difference.volumeId()));
        Stream.concat(volumesOf(inventory, last.inventory()), volumesOf(last.inventory(), inventory))
                .forEach(suspects::add);
        changes.between(last.position(), position).stream()
                .filter(change -> change.isOn(node) || held.contains(change.volumeId()))
                .forEach(change -> suspects.add(change.volumeId()));
        return suspects.isEmpty()
                ? List.of()
                : InventoryComparison.between(
                                node,
                                inventory,
                                views.peek(current -> current.volumes(suspects).stream()
                                        .filter(volume -> volume.exists() || held.contains(volume.id()))
                                        .toList()))
                        .stream()
                        .filter(difference -> suspects.contains(difference.volumeId()))
                        .toList();
    }

    /** Those of the replicas and attachments that the first lists and the second does not. */
    private static Stream<VolumeId> volumesOf(Inventory listed, Inventory except) {
        if (listed.replicas().equals(except.replicas()) && listed.attachments().equals(except.attachments())) {
            return Stream.empty();
        }
        Set<Record> known = new HashSet<>(except.replicas());
        known.addAll(except.attachments());
        return Stream.concat(
                listed.replicas().stream()
                        .filter(replica -> !known.contains(replica))
                        .map(Inventory.HeldReplica::volumeId),
                listed.attachments().stream()
                        .filter(attachment -> !known.contains(attachment))
                        .map(Inventory.HeldAttachment::volumeId));
    }

    private static List<Difference> compare(Views current, NodeId node, Inventory inventory) {
        Map<VolumeId, VolumeView> volumes = new LinkedHashMap<>();
        current.volumesOn(node).forEach(volume -> volumes.put(volume.id(), volume));
        current.volumes(volumesOf(inventory, Inventory.EMPTY)
                        .filter(id -> !volumes.containsKey(id))
                        .toList())
                .forEach(volume -> volumes.put(volume.id(), volume));
        return InventoryComparison.between(node, inventory, volumes.values());
    }

    private static NodeInfo.DifferenceInfo present(Difference difference, @Nullable OperationId mend) {
        String path = null;
        String detail;
        if (difference instanceof OrphanReplica orphan) {
            path = orphan.path();
            detail = orphan.replicaId() + " is here but not on record."
                    + (mend == null ? " The record does not show that it is garbage, so it is kept." : "");
        } else if (difference instanceof MissingReplica missing) {
            detail = missing.replicaId() + " is recorded as in sync, but its files are not here.";
        } else if (difference instanceof ReturnedReplica returned) {
            detail = returned.replicaId() + " is here, but its volume is faulted.";
        } else {
            detail = ((StrayProcesses) difference).attachmentId()
                    + " has processes here, but is not the volume's attachment.";
        }
        return new NodeInfo.DifferenceInfo(
                TypeNames.named(difference.getClass()).value(), difference.volumeId(), path, detail, mend);
    }
}
