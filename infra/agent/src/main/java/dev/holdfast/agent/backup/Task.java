package dev.holdfast.agent.backup;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.holdfast.api.agent.BackupProtocol;
import dev.holdfast.commands.backup.Backup;
import dev.holdfast.commands.backup.BackupRef;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.Size;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a worker is to do with its target. */
@JsonTypeInfo(use = JsonTypeInfo.Id.MINIMAL_CLASS)
public sealed interface Task {
    /** {@code layers} are the snapshot's files, oldest first. Those up to {@code baseLayer} hold the base. */
    record Upload(ClusterId clusterId, Order.UploadBackup order, List<String> layers, int baseLayer) implements Task {
        Backup draft(Instant takenAt) {
            Order.UploadBackup.Description backup = order.backup();
            return new Backup(
                    backup.id(),
                    backup.name(),
                    clusterId,
                    order.volumeId(),
                    backup.volume(),
                    order.digest().sizeBytes(),
                    backup.replicaCount(),
                    backup.labels(),
                    backup.schedule(),
                    Size.ZERO,
                    takenAt);
        }
    }

    /** {@code image} is the file with the layers under it, as QEMU takes that. Unless it is {@code empty}, it has the backup {@code held}, if that is known. */
    record Restore(
            BackupRef backup,
            String file,
            String image,
            boolean empty,
            @Nullable BackupId held,
            String reader) implements Task {}

    record Verify(BackupRef backup) implements Task {}

    record CleanUp(VolumeId volumeId, List<BackupId> delete) implements Task {}

    /** A line of a worker's input. */
    record Assignment(BackupProtocol.Access access, Task task) {}

    /** A line of a worker's output. A task's last has the outcome. */
    record Report(Size done, Size whole, @Nullable Outcome outcome) {}
}
