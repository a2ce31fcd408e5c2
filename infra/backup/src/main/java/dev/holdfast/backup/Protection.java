package dev.holdfast.backup;

import dev.holdfast.backup.Markers.Marker;
import dev.holdfast.backup.Markers.Role;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.VolumeId;
import java.io.IOException;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;

/**
 * Whose objects a clean-up must leave. This covers every backup and reader that starts later too, since those build on one of these.
 *
 * @param dead the backups with a tombstone
 * @param running unfinished backups, all of whose own objects stay
 * @param kept finished backups, dead or not, of which all that the index leads to stays
 */
record Protection(Set<BackupId> dead, Set<BackupId> running, Set<BackupId> kept, Markers markers) {
    /** A listing is no snapshot, so this takes three. It is empty if a backup was deleted meanwhile. */
    static Optional<Protection> settle(Store store, VolumeId volume) throws IOException {
        Set<BackupId> dead = Markers.list(store, volume).ids(Role.DELETED);
        // Whoever saw one of the dead listed had written a claim or a pin before, so this listing has it.
        Markers users = Markers.list(store, volume);
        // Claims go only after a tombstone. Without a new one, no live backup vanished from under that listing.
        Markers after = Markers.list(store, volume);
        if (!dead.containsAll(after.ids(Role.DELETED))) {
            return Optional.empty();
        }
        Set<BackupId> kept = after.ids(Role.BACKUP);
        Set<BackupId> running = users.ids(Role.CLAIM);
        running.removeAll(kept);
        running.removeAll(dead);
        kept.removeAll(dead);
        Set<BackupId> used = users.ids(Role.PIN);
        users.of(Role.CLAIM)
                .filter(claim -> running.contains(claim.id()))
                .map(Marker::parent)
                .flatMap(Optional::stream)
                .forEach(used::add);
        // A descriptor stays while it is in use. So a user of one that has gone came too late, and will give up.
        used.retainAll(users.ids(Role.BACKUP));
        kept.addAll(used);
        return Optional.of(new Protection(dead, running, kept, after));
    }

    boolean keepsTheDead() {
        return !Collections.disjoint(dead, kept);
    }
}
