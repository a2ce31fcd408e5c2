package dev.holdfast.backup;

import dev.holdfast.backup.TargetException.Kind;
import dev.holdfast.commands.backup.Backup;
import dev.holdfast.commands.backup.BackupRef;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.value.VolumeName;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;

/** Reads the list of backups. Descriptors never change, so each is fetched once. */
final class Catalog {
    private static final Comparator<Backup> OLDEST_FIRST = Comparator.comparing(Backup::takenAt)
            .thenComparing(backup -> backup.id().value());

    private final Session session;
    private final Map<BackupRef, Backup> known = new ConcurrentHashMap<>();

    Catalog(Session session) {
        this.session = session;
    }

    Listing list(String prefix) throws IOException {
        Markers markers = Markers.list(session.store(), prefix);
        Set<BackupRef> current = new HashSet<>(markers.listed());
        known.keySet().removeIf(ref -> Markers.prefix(ref.volumeId()).startsWith(prefix) && !current.contains(ref));
        return describe(markers);
    }

    Listing describe(Markers markers) throws IOException {
        List<BackupRef> listed = markers.listed();
        Set<BackupId> damaged = markers.ids(Markers.Role.DAMAGED);
        Queue<Backup> backups = new ConcurrentLinkedQueue<>();
        Queue<BackupRef> unreadable = new ConcurrentLinkedQueue<>();
        try (Workers workers = new Workers(session)) {
            for (BackupRef ref : listed) {
                Backup cached = known.get(ref);
                if (cached != null) {
                    backups.add(cached);
                    continue;
                }
                workers.submit(codec -> {
                    try {
                        Backup backup = BackupDescriptor.fetch(codec, ref).backup();
                        known.put(ref, backup);
                        backups.add(backup);
                    } catch (TargetException e) {
                        if (e.kind() != Kind.DAMAGED) {
                            throw e;
                        } else if (Markers.list(session.store(), ref.volumeId()).lists(ref.id())) {
                            unreadable.add(ref);
                        }
                    }
                });
            }
            workers.finish();
        }
        for (BackupRef ref : unreadable) {
            VolumeName volume = backups.stream()
                    .filter(other -> other.volumeId().equals(ref.volumeId()))
                    .map(Backup::volume)
                    .findAny()
                    .orElseGet(() -> new VolumeName(ref.volumeId().value()));
            backups.add(Backup.unreadable(ref, volume, markers.timeOf(Markers.Role.BACKUP, ref.id())));
            damaged.add(ref.id());
        }
        return new Listing(
                backups.stream().sorted(OLDEST_FIRST).toList(),
                backups.stream().map(Backup::id).filter(damaged::contains).collect(Collectors.toUnmodifiableSet()),
                unreadable.stream().map(Markers::descriptor).sorted().toList());
    }
}
