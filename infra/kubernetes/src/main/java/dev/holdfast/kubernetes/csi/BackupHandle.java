package dev.holdfast.kubernetes.csi;

import dev.holdfast.api.http.BackupInfo;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.TargetName;
import java.util.Optional;

/** The CSI snapshot ID of a backup, {@code TARGET:ID}. The name only says where to look first, since another cluster may use another. */
record BackupHandle(TargetName target, BackupId id) {
    static BackupHandle of(BackupInfo backup) {
        return new BackupHandle(backup.target(), backup.id());
    }

    /** Empty for text that no backup has ever had. */
    static Optional<BackupHandle> parse(String text) {
        String[] parts = text.split(":", -1);
        return parts.length == 2
                ? RefusedException.orEmpty(() -> new BackupHandle(new TargetName(parts[0]), new BackupId(parts[1])))
                : Optional.empty();
    }

    @Override
    public String toString() {
        return target + ":" + id;
    }
}
