package dev.holdfast.backup;

import dev.holdfast.api.json.Json;
import dev.holdfast.commands.backup.Backup;
import dev.holdfast.commands.backup.BackupRef;
import java.io.IOException;
import java.time.Instant;

/**
 * The object that lists a backup. It never changes.
 *
 * @param index the index's name, after the volume's prefix
 * @param beganAt by the target's clock, before the parent was checked
 */
record BackupDescriptor(Backup backup, String index, Instant beganAt) {
    static BackupDescriptor fetch(Codec codec, BackupRef ref) throws IOException {
        return Json.read(codec.fetch(Markers.descriptor(ref)), BackupDescriptor.class);
    }

    DataName indexName() {
        return DataName.parse(index).orElseThrow();
    }

    Index fetchIndex(Codec codec) throws IOException {
        return Index.fetch(codec, backup.volumeId(), indexName());
    }
}
