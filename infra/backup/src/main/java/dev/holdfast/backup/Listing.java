package dev.holdfast.backup;

import dev.holdfast.commands.backup.Backup;
import dev.holdfast.commands.id.BackupId;
import java.util.List;
import java.util.Set;

/**
 * @param backups oldest first
 * @param damaged those that were found to need an object that is missing or altered
 * @param unreadable the names of the descriptors that cannot be read, whose backups are among the damaged
 */
public record Listing(List<Backup> backups, Set<BackupId> damaged, List<String> unreadable) {}
