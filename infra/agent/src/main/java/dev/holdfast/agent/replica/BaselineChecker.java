package dev.holdfast.agent.replica;

import dev.holdfast.agent.fence.ReplicaStamp;
import dev.holdfast.agent.qemu.Qcow2;
import dev.holdfast.agent.store.Disks;
import dev.holdfast.agent.store.ReplicaDirectory;
import dev.holdfast.agent.support.Log;
import dev.holdfast.api.agent.AgentProtocol.Delivery;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.ReplicaReport;
import dev.holdfast.commands.recovery.VolumeOutline;
import dev.holdfast.commands.recovery.VolumeRecoveryRecord;
import dev.holdfast.commands.snapshot.Shape;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Tells whether a replica's files are those that the node's last order left, and takes their baseline after each order. */
public final class BaselineChecker {
    private static final String WAY_OUT =
            " Holdfast replaces it from another replica. If it has no other, put the right files back, or accept these with 'holdfast volume salvage'.";

    /**
     * The lengths that were last seen while the replica was open. No layer gets shorter while its stamp stays.
     *
     * @param settled whether they were the same the time before
     */
    private record Lengths(ReplicaBaseline.FileState stamp, Map<String, Long> bytes, boolean settled) {}

    private final Disks disks;
    private final ReplicaServer server;
    private final Map<String, Lengths> lengths = new ConcurrentHashMap<>();
    private final Map<String, String> shortened = new ConcurrentHashMap<>();
    private final Map<String, String> failedChecks = new ConcurrentHashMap<>();

    public BaselineChecker(Disks disks, ReplicaServer server) {
        this.disks = disks;
        this.server = server;
    }

    /**
     * Why the replica cannot be trusted. Where {@code outline} has no serial for it, as after a salvage, its files are taken
     * as they are. Files that are missing or unreadable are left to other checks.
     */
    public Optional<String> doubt(ReplicaDirectory directory, ReplicaId replica, @Nullable VolumeOutline outline)
            throws IOException {
        String cut = shortened.get(directory.name());
        if (cut != null) {
            return Optional.of("Its file " + cut + " was cut short while it was served." + WAY_OUT);
        }
        Long expected = outline == null ? null : outline.serialOf(replica).orElse(null);
        if (expected == null) {
            return Optional.empty();
        }
        ReplicaBaseline baseline = ReplicaBaseline.of(directory);
        if (baseline.serial() == 0 && expected > 0) {
            return Optional.of(
                    "It may be out of date: it has lost its serial, or was cut short while it was served." + WAY_OUT);
        } else if (baseline.serial() < expected) {
            return Optional.of("It is out of date: its files are an earlier copy, with the serial %d instead of %d."
                            .formatted(baseline.serial(), expected)
                    + WAY_OUT);
        }
        Optional<String> changed = baseline.changedFile(directory);
        // An order may have opened the replica since the baseline was read.
        return changed.isPresent() && baseline.equals(ReplicaBaseline.of(directory))
                ? Optional.of("Its file " + changed.get() + " was changed or replaced, and not by Holdfast." + WAY_OUT)
                : Optional.empty();
    }

    /** Why the replica failed its last check, if it did. */
    public Optional<String> failedCheck(ReplicaDirectory directory) {
        return Optional.ofNullable(failedChecks.get(directory.name()));
    }

    void noteCheck(ReplicaId replica, @Nullable String failure) {
        failedChecks.compute(replica.value(), (name, earlier) -> failure);
    }

    /** Notices a layer that is cut short under its server, which would then read zeroes without an error. */
    public void watchOpenReplicas() throws IOException {
        Set<String> open = server.opened();
        lengths.keySet().retainAll(open);
        shortened.keySet().retainAll(open);
        for (ReplicaDirectory directory : disks.replicas()) {
            if (open.contains(directory.name())) {
                measure(directory);
            }
            if (shortened.containsKey(directory.name())) {
                shutOut(directory);
            }
        }
    }

    /** For a replica that is about to vote, and cannot wait for the next look. Two layers that were cut short would agree on their zeroes. */
    void lookForCuts(ReplicaId replica) {
        try {
            ReplicaDirectory directory = placeOf(replica).orElse(null);
            if (directory == null || !server.opened().contains(directory.name())) {
                return;
            }
            for (String layer :
                    directory.legibleStamp().map(ReplicaStamp::layers).orElse(List.of())) {
                if (Qcow2.isCutShort(directory.path().resolve(layer))) {
                    shortened.put(directory.name(), layer);
                    shutOut(directory);
                }
            }
        } catch (IOException e) {
            // The order itself meets what is missing or unreadable.
        }
    }

    /** No reader waits for the control plane to hear of it. The serial goes too, since a later write can make the file look whole again. */
    private void shutOut(ReplicaDirectory directory) {
        try {
            for (NbdExports exports : server.all()) {
                exports.withdraw(name -> name.startsWith(directory.name()));
            }
            if (ReplicaBaseline.of(directory).serial() != 0) {
                ReplicaBaseline.NONE.write(directory);
            }
        } catch (IOException e) {
            Log.info(directory.name() + " was cut short, and could not be shut out: " + Log.describe(e));
        }
    }

    Optional<String> doubt(Delivery delivery, ReplicaId replica) {
        VolumeRecoveryRecord record = delivery.note();
        try {
            Optional<ReplicaDirectory> directory = placeOf(replica);
            return directory.isEmpty()
                    ? Optional.empty()
                    : doubt(directory.get(), replica, record == null ? null : record.volume());
        } catch (IOException e) {
            return Optional.of("Its baseline cannot be read: " + Log.describe(e));
        }
    }

    /**
     * Gives the replica a new serial, and takes a baseline of its files if nothing may write to them. The order's place in the log keeps
     * two copies that have each gone on from having the same. A disk that fails this has failed the order, or will fail the next.
     */
    Optional<ReplicaReport> close(Delivery delivery, ReplicaId replica, boolean unflushed) {
        try {
            ReplicaDirectory directory = placeOf(replica).orElse(null);
            ReplicaStamp stamp = directory == null ? null : ownStamp(directory, delivery, replica);
            if (directory == null || stamp == null) {
                return Optional.empty();
            }
            long serial = Math.max(
                    ReplicaBaseline.of(directory).serial() + 1,
                    delivery.issuedBy().position());
            boolean atRest = !(delivery.order() instanceof Order.ExportReplica) && server.isAtRest(replica);
            (atRest ? ReplicaBaseline.closing(serial, directory, stamp) : new ReplicaBaseline(serial, null, null))
                    .write(directory);
            return Optional.of(new ReplicaReport(serial, unflushed));
        } catch (IOException e) {
            Log.info(delivery.operationId(), replica + " got no baseline: " + Log.describe(e));
            return Optional.empty();
        }
    }

    /** What a replica holds that has failed its check, since a salvage has to go on with that. */
    Optional<ReplicaReport> describe(Delivery delivery, ReplicaId replica) {
        VolumeRecoveryRecord record = delivery.note();
        VolumeOutline volume = record == null ? null : record.volume();
        try {
            ReplicaDirectory directory = placeOf(replica).orElse(null);
            ReplicaStamp stamp = directory == null ? null : ownStamp(directory, delivery, replica);
            if (volume == null || directory == null || stamp == null) {
                return Optional.empty();
            }
            Shape wanted =
                    new Shape(volume.spec().size(), volume.layoutOrPlain().revertId());
            return Optional.of(new ReplicaReport(
                    ReplicaBaseline.of(directory).serial(),
                    false,
                    new ReplicaReport.Contents(stamp.shapeNearest(wanted), stamp.snapshots())));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    static @Nullable ReplicaStamp ownStamp(ReplicaDirectory directory, Delivery delivery, ReplicaId replica)
            throws IOException {
        return directory
                .legibleStamp()
                .filter(stamp ->
                        stamp.isOf(delivery.clusterId(), delivery.order().volumeId(), replica))
                .orElse(null);
    }

    private Optional<ReplicaDirectory> placeOf(ReplicaId replica) {
        List<ReplicaDirectory> places = disks.holding(replica);
        return places.size() == 1 && Files.exists(places.get(0).stampFile())
                ? Optional.of(places.get(0))
                : Optional.empty();
    }

    private void measure(ReplicaDirectory directory) {
        try {
            ReplicaBaseline.FileState stamp = ReplicaBaseline.FileState.of(directory.stampFile());
            List<String> layers =
                    directory.legibleStamp().map(ReplicaStamp::layers).orElse(List.of());
            Map<String, Long> now = new HashMap<>();
            for (String layer : layers) {
                now.put(layer, Files.size(directory.path().resolve(layer)));
            }
            if (layers.isEmpty() || !stamp.equals(ReplicaBaseline.FileState.of(directory.stampFile()))) {
                return;
            }
            Lengths before = lengths.get(directory.name());
            if (before == null || !before.stamp().equals(stamp)) {
                before = new Lengths(stamp, Map.of(), false);
            }
            boolean settled = before.bytes().equals(now);
            lengths.put(directory.name(), new Lengths(stamp, now, settled));
            for (String layer : layers) {
                if (now.getOrDefault(layer, 0L) < before.bytes().getOrDefault(layer, 0L)) {
                    shortened.put(directory.name(), layer);
                }
            }
            // The top layer may have grown and been cut between two looks. Reading its tables costs too much to do at
            // each.
            String top = layers.get(layers.size() - 1);
            if (settled
                    && !before.settled()
                    && Qcow2.isCutShort(directory.path().resolve(top))) {
                shortened.put(directory.name(), top);
            }
        } catch (IOException e) {
            // It is being deleted or merged, or the inventory lists it as unreadable.
        }
    }
}
