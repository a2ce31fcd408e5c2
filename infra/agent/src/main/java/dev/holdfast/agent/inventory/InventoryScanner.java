package dev.holdfast.agent.inventory;

import dev.holdfast.agent.attachment.Attachments;
import dev.holdfast.agent.fence.ReplicaStamp;
import dev.holdfast.agent.mount.MountResizer;
import dev.holdfast.agent.recovery.RecoveryRecords;
import dev.holdfast.agent.replica.BaselineChecker;
import dev.holdfast.agent.replica.ReplicaServer;
import dev.holdfast.agent.store.DataDirectory;
import dev.holdfast.agent.store.DiskDirectory;
import dev.holdfast.agent.store.Disks;
import dev.holdfast.agent.store.ReplicaDirectory;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.agent.zfs.LocalStorage;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.node.Inventory;
import dev.holdfast.commands.value.Size;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists what is on the node's disks, in its pools and among its attachments. It only looks: what differs is mended by orders. */
public record InventoryScanner(
        ClusterId cluster,
        DataDirectory data,
        Disks disks,
        ReplicaServer server,
        BaselineChecker baselines,
        RecoveryRecords records,
        Attachments attachments,
        LocalStorage local,
        SpaceMeter meter,
        MountResizer resizer) {
    private static final int STRANGERS_LISTED = 100;

    public Inventory take() throws IOException {
        List<Inventory.DiskUsage> usage = new ArrayList<>();
        List<ReplicaDirectory> entries = new ArrayList<>();
        List<Inventory.Stranger> strangers = new ArrayList<>(resizer.failures());
        for (DiskDirectory disk : disks.all()) {
            String trouble = "The disk " + disk.id() + " is missing. Mount it.";
            try {
                if (disk.isPresent()) {
                    entries.addAll(disk.entries());
                    usage.add(usageOf(disk));
                    continue;
                }
            } catch (IOException | UncheckedIOException e) {
                trouble = "The disk cannot be read: " + Log.describe(e);
            }
            usage.add(new Inventory.DiskUsage(disk.id(), disk.path().toString(), Size.ZERO, Size.ZERO));
            strangers.add(new Inventory.Stranger(
                    Inventory.Stranger.Kind.MISSING_DISK, disk.path().toString(), trouble));
        }
        Map<ReplicaId, SpaceMeter.Layers> layers = new HashMap<>();
        List<Inventory.HeldReplica> replicas = sort(entries, strangers, layers);
        Inventory all =
                local.addTo(new Inventory(usage, replicas, attachments.held(), strangers, meter.measure(layers)));
        return new Inventory(all.disks(), all.replicas(), all.attachments(), shortened(all.strangers()), all.usage());
    }

    private List<Inventory.HeldReplica> sort(
            List<ReplicaDirectory> entries,
            List<Inventory.Stranger> strangers,
            Map<ReplicaId, SpaceMeter.Layers> layers)
            throws IOException {
        Set<String> unlinked = server.unlinked();
        baselines.watchOpenReplicas();
        Map<String, Long> copies =
                entries.stream().collect(Collectors.groupingBy(ReplicaDirectory::name, Collectors.counting()));
        List<Inventory.HeldReplica> replicas = new ArrayList<>();
        for (ReplicaDirectory entry : entries) {
            String flaw;
            try {
                ReplicaStamp stamp = entry.stamp().orElse(null);
                flaw = stamp == null
                        ? "It has no replica's stamp."
                        : flawOf(entry, stamp, unlinked, copies.getOrDefault(entry.name(), 0L) > 1);
                if (stamp != null && flaw == null) {
                    baselines.failedCheck(entry).ifPresent(why -> strangers.add(stranger(entry.path(), why)));
                    replicas.add(new Inventory.HeldReplica(
                            stamp.volumeId(), stamp.replicaId(), entry.path().toString()));
                    layers.put(
                            stamp.replicaId(),
                            new SpaceMeter.Layers(
                                    stamp.layers().stream()
                                            .map(entry.path()::resolve)
                                            .toList(),
                                    stamp.snapshots()));
                }
            } catch (IOException | UnusableException e) {
                flaw = "Its stamp cannot be read: " + Log.describe(e);
            }
            // One that was deleted since the listing is nothing at all.
            if (flaw != null && Files.exists(entry.path(), LinkOption.NOFOLLOW_LINKS)) {
                strangers.add(stranger(entry.path(), flaw));
            }
        }
        return replicas;
    }

    private @Nullable String flawOf(ReplicaDirectory entry, ReplicaStamp stamp, Set<String> unlinked, boolean doubled)
            throws IOException {
        if (!stamp.clusterId().equals(cluster)) {
            return "It is a replica of another cluster, " + stamp.clusterId() + ".";
        } else if (!stamp.replicaId().value().equals(entry.name())) {
            return "It is stamped as " + stamp.replicaId() + ", but has another name.";
        } else if (!entry.hasLayers(stamp)) {
            return "It is a replica of " + stamp.volumeId() + " that lacks a layer.";
        } else if (unlinked.contains(entry.name())) {
            return "Its layer was replaced while it was served.";
        } else if (doubled) {
            return "Another disk of this node has an entry of the same name.";
        }
        return baselines
                .doubt(
                        entry,
                        stamp.replicaId(),
                        records.outlineOf(stamp.volumeId()).orElse(null))
                .orElse(null);
    }

    /** Whether each disk takes writes, as the next inventory would say. It is cheap enough to ask often. */
    public List<Optional<String>> faults() {
        return disks.all().stream().map(this::faultOf).toList();
    }

    /** No order is carried out before the data directory has recorded it. */
    private Optional<String> faultOf(DiskDirectory disk) {
        return disk.fault().or(data::fault);
    }

    private Inventory.DiskUsage usageOf(DiskDirectory disk) {
        File directory = disk.path().toFile();
        return new Inventory.DiskUsage(
                disk.id(),
                directory.toString(),
                new Size(directory.getTotalSpace()),
                new Size(directory.getUsableSpace()),
                faultOf(disk).orElse(null));
    }

    private static List<Inventory.Stranger> shortened(List<Inventory.Stranger> all) {
        if (all.size() <= STRANGERS_LISTED) {
            return all;
        }
        Inventory.Stranger rest = stranger(
                Path.of(all.get(STRANGERS_LISTED).path()),
                "It is the first of " + (all.size() - STRANGERS_LISTED) + " more.");
        return Stream.concat(all.stream().limit(STRANGERS_LISTED), Stream.of(rest))
                .toList();
    }

    private static Inventory.Stranger stranger(Path path, String detail) {
        return new Inventory.Stranger(Inventory.Stranger.Kind.UNKNOWN_FILE, path.toString(), detail);
    }
}
