/** Backup targets. {@link dev.holdfast.backup.Target} is the way in, and docs/reference/backup-format.md describes what is stored. */
@NullMarked
package dev.holdfast.backup;

import org.jspecify.annotations.NullMarked;
