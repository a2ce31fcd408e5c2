package dev.holdfast.backup;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.holdfast.backup.Markers.Marker;
import dev.holdfast.backup.Markers.Role;
import dev.holdfast.backup.TargetException.Kind;
import dev.holdfast.commands.backup.BackupRef;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Deletes some of a volume's backups, and frees what no other needs. What is dead stays dead, so any number of these can run at once. */
final class Cleaner {
    private static final Duration TOMBSTONE_LIFE = Duration.ofHours(24);
    private static final int ATTEMPTS = 5;

    private final Session session;
    private final Store store;
    private final VolumeId volume;
    private final AtomicLong freed = new AtomicLong();

    Cleaner(Session session, VolumeId volume) {
        this.session = session;
        this.volume = volume;
        store = session.store();
    }

    CleanUp run(Set<BackupId> delete) throws IOException {
        List<BackupRef> unmarked = new ArrayList<>();
        for (BackupId id : delete) {
            BackupRef ref = new BackupRef(volume, id);
            if (!touchUnlessFull(Markers.tombstone(ref))) {
                unmarked.add(ref);
            }
        }
        if (!unmarked.isEmpty()) {
            unlistWithoutRoom(delete);
        }
        expire();
        boolean finished = sweep();
        for (BackupRef ref : unmarked) {
            finished &= touchUnlessFull(Markers.tombstone(ref));
        }
        return new CleanUp(new Size(freed.get()), !finished);
    }

    private boolean touchUnlessFull(String name) throws IOException {
        try {
            store.touch(name);
            return true;
        } catch (TargetException e) {
            if (e.kind() != Kind.FULL) {
                throw e;
            }
            return false;
        }
    }

    /** A target that takes no tombstone takes no new claim or pin either, so those that it has are all there are. */
    private void unlistWithoutRoom(Set<BackupId> delete) throws IOException {
        Markers markers = Markers.list(store, volume);
        Set<BackupId> used = markers.ids(Role.PIN);
        markers.of(Role.CLAIM)
                .filter(claim -> !delete.contains(claim.id())
                        && !markers.has(Role.BACKUP, claim.id())
                        && !markers.has(Role.DELETED, claim.id()))
                .forEach(claim -> claim.parent().ifPresent(used::add));
        if (!Collections.disjoint(used, delete)) {
            throw new TargetException(
                    Kind.FULL,
                    "The target " + session.url()
                            + " is too full to note the deletion of a backup that is in use. Delete it again later, or free some space.");
        }
        for (Role role : List.of(Role.BACKUP, Role.CLAIM)) {
            for (Marker marker :
                    markers.of(role).filter(each -> delete.contains(each.id())).toList()) {
                remove(marker.entry());
            }
        }
    }

    /** Only the target's clock is asked, through the time that it gives a new object. */
    private void expire() throws IOException {
        String probe = Markers.prefix(volume) + "clock";
        if (!touchUnlessFull(probe)) {
            return;
        }
        List<Store.Entry> entries = store.list(Markers.prefix(volume));
        store.delete(probe);
        Optional<Instant> now = entries.stream()
                .filter(entry -> entry.name().equals(probe))
                .map(Store.Entry::modified)
                .findFirst();
        if (now.isEmpty()) {
            return;
        }
        Markers markers = Markers.of(entries);
        Predicate<Marker> stale = marker -> marker.entry()
                .modified()
                .plus(marker.role() == Role.DELETED ? TOMBSTONE_LIFE : Lease.EXPIRY)
                .isBefore(now.get());
        Map<BackupId, List<Marker>> byBackup = markers.all().stream()
                .collect(Collectors.groupingBy(Marker::id, LinkedHashMap::new, Collectors.toList()));
        for (List<Marker> own : byBackup.values()) {
            Set<Role> roles = own.stream().map(Marker::role).collect(Collectors.toSet());
            boolean abandoned = roles.contains(Role.CLAIM)
                    && !roles.contains(Role.BACKUP)
                    && own.stream().allMatch(stale);
            if (!roles.contains(Role.DELETED) && (abandoned || roles.contains(Role.EXPIRED))) {
                abandon(own.get(0).ref());
            }
            for (Marker marker : own) {
                boolean alone = marker.role() == Role.DELETED && own.size() == 1;
                if (stale.test(marker) && (alone || marker.role() == Role.PIN || marker.role() == Role.TMP)) {
                    remove(marker.entry());
                }
            }
        }
    }

    /** The backup may be resumed at this moment. Whoever first takes the descriptor's place decides, so a finished one never expires. */
    private void abandon(BackupRef ref) throws IOException {
        byte[] note = Markers.EXPIRY_NOTE.getBytes(US_ASCII);
        try {
            store.putIfAbsent(Markers.descriptor(ref), new Buffer(note));
        } catch (TargetException e) {
            if (e.kind() != Kind.FULL) {
                throw e;
            }
        }
        Buffer kept = new Buffer();
        if (store.get(Markers.descriptor(ref), kept) && Arrays.equals(kept.copy(), note)) {
            touchUnlessFull(Markers.tombstone(ref));
        }
    }

    /** Returns whether nothing dead is left. */
    private boolean sweep() throws IOException {
        Session current = session;
        Set<BackupId> suspects = Set.of();
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            // A sweep acts on what was dead when it began, and a tombstone does not last for ever.
            Instant deadline = session.clock().instant().plus(TOMBSTONE_LIFE.dividedBy(2));
            // Only these may be deleted. Whoever wrote one had written a claim before, which the next listings have.
            Inventory candidates = Inventory.list(store, volume);
            Optional<Protection> settled = Protection.settle(store, volume);
            if (settled.isEmpty()) {
                continue;
            }
            Protection protection = settled.get();
            removeMarkers(protection);
            try {
                if (new Sweep(current, volume, protection, deadline, freed).run(candidates)) {
                    return !protection.keepsTheDead();
                } else if (current.threads() == 0 && attempt > 0) {
                    return false;
                }
                // The target is full. There may be room now to rewrite one pack at a time.
                current = session.withThreads(0);
            } catch (TargetException e) {
                if (e.kind() != Kind.DAMAGED) {
                    throw e;
                } else if (suspects.equals(protection.kept())) {
                    throw new TargetException(
                            Kind.DAMAGED,
                            e.getMessage()
                                    + " Some space cannot be freed until the backups that need this object are deleted too.");
                }
                // Another clean-up may have removed a backup that has died since.
                suspects = protection.kept();
            }
        }
        return false;
    }

    /** Before the data, so that whoever misses an object finds on a second look that its backup has gone. */
    private void removeMarkers(Protection protection) throws IOException {
        for (Role role : List.of(Role.BACKUP, Role.EXPIRED, Role.TMP, Role.DAMAGED, Role.CLAIM)) {
            for (Marker marker : protection.markers().of(role).toList()) {
                if (protection.dead().contains(marker.id())
                        && !protection.kept().contains(marker.id())) {
                    remove(marker.entry());
                }
            }
        }
    }

    private void remove(Store.Entry entry) throws IOException {
        store.delete(entry.name());
        freed.addAndGet(entry.size());
    }
}
