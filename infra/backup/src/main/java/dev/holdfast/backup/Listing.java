package dev.holdfast.backup;

import dev.holdfast.commands.backup.Backup;
import java.util.List;

/**
 * @param backups oldest first
 * @param damaged the names of the descriptors that cannot be read
 */
public record Listing(List<Backup> backups, List<String> damaged) {}
