package dev.holdfast.agent.recovery;

import dev.holdfast.agent.fence.ReplicaStamp;
import dev.holdfast.agent.fence.VolumeRecord;
import dev.holdfast.agent.order.Admission;
import dev.holdfast.agent.store.DataDirectory;
import dev.holdfast.agent.store.Directories;
import dev.holdfast.agent.store.DiskDirectory;
import dev.holdfast.agent.store.Disks;
import dev.holdfast.agent.store.ReplicaDirectory;
import dev.holdfast.agent.store.StateFile;
import dev.holdfast.agent.zfs.LocalStorage;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.recovery.Holding;
import dev.holdfast.commands.recovery.ReplicaFiles;
import dev.holdfast.commands.value.Epoch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lists what this node records of each volume that it has ever had to do with. It only looks. */
public record RecoveryScanner(
        ClusterId cluster,
        DataDirectory data,
        Disks disks,
        Admission admission,
        RecoveryRecords records,
        LocalStorage local) {
    private static final Pattern VOLUME_FILE = Pattern.compile("(vol-\\w{20})\\.json");

    List<Holding> holdings() throws IOException {
        Map<VolumeId, List<ReplicaFiles>> found = new TreeMap<>(Comparator.comparing(VolumeId::value));
        for (Path folder : List.of(data.volumes(), records.directory())) {
            for (Path file : Directories.list(folder)) {
                Matcher name = VOLUME_FILE.matcher(file.getFileName().toString());
                if (name.matches()) {
                    found.put(new VolumeId(name.group(1)), new ArrayList<>());
                }
            }
        }
        for (DiskDirectory disk : disks.present()) {
            for (ReplicaDirectory entry : disk.entries()) {
                ReplicaStamp stamp = entry.legibleStamp().orElse(null);
                if (stamp != null
                        && stamp.clusterId().equals(cluster)
                        && stamp.replicaId().value().equals(entry.name())
                        && entry.hasLayers(stamp)) {
                    Epoch served = admission
                            .stored(stamp.volumeId())
                            .exportOf(stamp.replicaId())
                            .map(VolumeRecord.ExportStart::epoch)
                            .orElse(null);
                    found.computeIfAbsent(stamp.volumeId(), unused -> new ArrayList<>())
                            .add(new ReplicaFiles(stamp.replicaId(), disk.id(), stamp.sizeBytes(), served));
                }
            }
        }
        local.holdings()
                .forEach((volume, dataset) -> found.computeIfAbsent(volume, unused -> new ArrayList<>())
                        .add(dataset));
        List<Holding> holdings = new ArrayList<>();
        for (Map.Entry<VolumeId, List<ReplicaFiles>> entry : found.entrySet()) {
            VolumeId volume = entry.getKey();
            // The epoch is read first: a recovery record is stored before its epoch, so it then accounts for it.
            Epoch epoch = admission.stored(volume).epoch();
            try {
                holdings.add(new Holding(volume, epoch, records.recordOf(volume).orElse(null), entry.getValue()));
            } catch (StateFile.DamagedException e) {
                // An epoch that no record accounts for leaves this one volume to the user, unless another node knows
                // more.
                holdings.add(new Holding(volume, epoch.next(), null, entry.getValue()));
            }
        }
        return holdings;
    }
}
