package dev.holdfast.backup;

import dev.holdfast.api.json.Json;
import dev.holdfast.commands.backup.Backup;
import dev.holdfast.commands.backup.BackupRef;
import java.io.IOException;

/**
 * The object that lists a backup. It never changes.
 *
 * @param index the index's name, after the volume's prefix
 */
record BackupDescriptor(Backup backup, String index) {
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
