package dev.holdfast.backup;

import dev.holdfast.commands.backup.Backup;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.BackupName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.VolumeName;
import java.time.Instant;
import java.util.Map;
import java.util.SplittableRandom;

/** Backups of one volume, each taken after the last. */
final class Drafts {
    private final Ids ids;
    private int count;
    final VolumeId volume;

    Drafts(long seed) {
        ids = new Ids(new SplittableRandom(seed));
        volume = VolumeId.next(ids);
    }

    Backup of(Disk disk) {
        count++;
        return new Backup(
                BackupId.next(ids),
                new BackupName("b" + count),
                new ClusterId("cl-00000000000000000000"),
                volume,
                new VolumeName("data"),
                new Size(disk.size),
                3,
                Map.of("app", "db"),
                null,
                Size.ZERO,
                Instant.parse("2027-01-01T00:00:00Z").plusSeconds(count));
    }
}
