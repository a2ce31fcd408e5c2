package dev.holdfast.agent.zfs;

import dev.holdfast.agent.fence.DatasetRecord;
import dev.holdfast.agent.store.DataDirectory;
import dev.holdfast.agent.store.Directories;
import dev.holdfast.agent.store.StateFile;
import dev.holdfast.commands.id.VolumeId;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The records of the node's local volumes: a file for each, and all of them in memory. */
final class DatasetRecords {
    private final Path directory;
    private final Map<VolumeId, DatasetRecord> byVolume = new ConcurrentHashMap<>();

    DatasetRecords(DataDirectory data) throws IOException {
        directory = data.datasets();
        for (Path file : Directories.list(directory)) {
            if (file.toString().endsWith(".json")) {
                StateFile.readOrForget(file, DatasetRecord.class, "It is rebuilt from its volume's recovery record.")
                        .ifPresent(record -> byVolume.put(record.volumeId(), record));
            }
        }
    }

    Optional<DatasetRecord> of(VolumeId volume) {
        return Optional.ofNullable(byVolume.get(volume));
    }

    List<DatasetRecord> all() {
        return List.copyOf(byVolume.values());
    }

    void forget(VolumeId volume) throws IOException {
        StateFile.delete(directory.resolve(volume + ".json"));
        byVolume.remove(volume);
    }

    DatasetRecord keep(DatasetRecord record) throws IOException {
        if (!record.equals(byVolume.get(record.volumeId()))) {
            Directories.create(directory);
            StateFile.write(directory.resolve(record.volumeId() + ".json"), record);
            byVolume.put(record.volumeId(), record);
        }
        return record;
    }
}
