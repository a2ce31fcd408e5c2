package dev.holdfast.agent.recovery;

import dev.holdfast.agent.order.Step;
import dev.holdfast.agent.store.DataDirectory;
import dev.holdfast.agent.store.Directories;
import dev.holdfast.agent.store.LastEvent;
import dev.holdfast.agent.store.StateFile;
import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.recovery.ClusterRecoveryRecord;
import dev.holdfast.commands.recovery.RecordPosition;
import dev.holdfast.commands.recovery.VolumeOutline;
import dev.holdfast.commands.recovery.VolumeRecoveryRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.IORunnable;

/**
 * The recovery records on this node's disk. They are for a recovery, and for telling what the node itself has lost.
 * Both rely on one rule: an order's record is stored before the order has any effect.
 */
public final class RecoveryRecords {
    private static final int LOCKS = 64;

    private final Path directory;
    private final Path clusterFile;
    private final ClusterId cluster;
    private final NodeId node;
    private final LastEvent lastEvent;
    private final List<Object> locks = Stream.generate(Object::new).limit(LOCKS).toList();
    private volatile IOConsumer<VolumeOutline> reader = volume -> {};

    public RecoveryRecords(DataDirectory data, ClusterId cluster, NodeId node, LastEvent lastEvent) throws IOException {
        this.cluster = cluster;
        this.node = node;
        this.directory = data.recoveryRecords();
        this.clusterFile = data.root().resolve("roster.json");
        this.lastEvent = lastEvent;
        Directories.create(directory);
        if (lastEvent.get() == null) {
            restoreLastEvent();
        }
    }

    /** The reader is told of each record that arrives, before the order that it came with is carried out. */
    public void readBy(IOConsumer<VolumeOutline> next) {
        reader = next;
    }

    /** What the newest record says, unless it is damaged. */
    public Optional<VolumeOutline> outlineOf(VolumeId volume) throws IOException {
        return StateFile.legible(fileOf(volume), VolumeRecoveryRecord.class).map(VolumeRecoveryRecord::volume);
    }

    private void restoreLastEvent() throws IOException {
        List<RecordPosition> marks = new ArrayList<>(
                clusterRecord().map(ClusterRecoveryRecord::mark).stream().toList());
        for (Path file : Directories.list(directory)) {
            if (file.toString().endsWith(".json")) {
                StateFile.legible(file, VolumeRecoveryRecord.class).ifPresent(record -> marks.add(record.mark()));
            }
        }
        if (!marks.isEmpty()) {
            advanceTo(Collections.max(marks, RecordPosition.AGE));
        }
    }

    private void advanceTo(RecordPosition mark) throws IOException {
        lastEvent.advanceTo(new AgentProtocol.LogMark(mark.position(), mark.eventId()));
    }

    /** The handler, with each record stored first. An order for another node is left to the fence. */
    public Step.Handler before(Step.Handler handler) {
        return delivery -> {
            VolumeRecoveryRecord record = delivery.note();
            if (record != null
                    && delivery.clusterId().equals(cluster)
                    && delivery.nodeId().equals(node)) {
                keep(record);
            }
            return handler.begin(delivery);
        };
    }

    void keep(VolumeRecoveryRecord record) throws IOException {
        VolumeId volume = record.volume().id();
        synchronized (lockOf(volume)) {
            if (record.mark()
                    .isAfter(StateFile.legible(fileOf(volume), VolumeRecoveryRecord.class)
                            .map(VolumeRecoveryRecord::mark)
                            .orElse(null))) {
                write(fileOf(volume), record.mark(), record);
            }
            reader.accept(record.volume());
        }
    }

    /** Its mark moves with every event, so it is written only when it says something new. */
    void keep(ClusterRecoveryRecord record) throws IOException {
        boolean known = clusterRecord()
                .filter(kept -> !record.mark().isAfter(kept.mark())
                        || (kept.roster().equals(record.roster())
                                && Objects.equals(kept.revokedTokens(), record.revokedTokens())
                                && kept.mark().generation() == record.mark().generation()))
                .isPresent();
        if (!known) {
            write(clusterFile, record.mark(), record);
        }
    }

    Optional<ClusterRecoveryRecord> clusterRecord() throws IOException {
        return StateFile.legible(clusterFile, ClusterRecoveryRecord.class);
    }

    /** A damaged record is an error here, since an older one elsewhere would otherwise pass for the newest. */
    Optional<VolumeRecoveryRecord> recordOf(VolumeId volume) throws IOException {
        return StateFile.read(fileOf(volume), VolumeRecoveryRecord.class);
    }

    /** Every order brings its volume's record, so these volumes have had none that is newer. */
    List<VolumeId> unchangedSince(Instant limit) throws IOException {
        List<VolumeId> volumes = new ArrayList<>();
        for (Path file : Directories.list(directory)) {
            if (file.toString().endsWith(".json") && isOlder(file, limit)) {
                StateFile.legible(file, VolumeRecoveryRecord.class)
                        .ifPresent(record -> volumes.add(record.volume().id()));
            }
        }
        return volumes;
    }

    /** Does nothing if a newer record has come. The record goes last, because it has to account for the others. */
    void forget(VolumeId volume, Instant limit, IORunnable others) throws IOException {
        synchronized (lockOf(volume)) {
            if (isOlder(fileOf(volume), limit)) {
                others.run();
                StateFile.delete(fileOf(volume));
            }
        }
    }

    private static boolean isOlder(Path file, Instant limit) throws IOException {
        return Files.getLastModifiedTime(file).toInstant().isBefore(limit);
    }

    private Object lockOf(VolumeId volume) {
        return locks.get(Math.floorMod(volume.hashCode(), LOCKS));
    }

    Path directory() {
        return directory;
    }

    /** The mark goes first, so that no record is here from a log that the server is not asked about. */
    private void write(Path file, RecordPosition mark, Object record) throws IOException {
        advanceTo(mark);
        StateFile.write(file, record);
    }

    private Path fileOf(VolumeId volume) {
        return directory.resolve(volume + ".json");
    }
}
