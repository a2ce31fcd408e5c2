package dev.holdfast.backup;

import dev.holdfast.backup.TargetException.Kind;
import dev.holdfast.commands.backup.Backup;
import dev.holdfast.commands.backup.BackupRef;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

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
        List<BackupRef> listed = Markers.list(session.store(), prefix).listed();
        Set<BackupRef> current = new HashSet<>(listed);
        known.keySet().removeIf(ref -> Markers.prefix(ref.volumeId()).startsWith(prefix) && !current.contains(ref));
        return describe(listed);
    }

    Optional<Backup> find(BackupRef ref) throws IOException {
        if (!Markers.list(session.store(), ref.volumeId()).lists(ref.id())) {
            return Optional.empty();
        }
        Listing one = describe(List.of(ref));
        if (!one.damaged().isEmpty()) {
            throw TargetException.damaged(session.url(), one.damaged().get(0), "has been altered");
        }
        return one.backups().stream().findFirst();
    }

    Listing describe(List<BackupRef> listed) throws IOException {
        Queue<Backup> backups = new ConcurrentLinkedQueue<>();
        Queue<String> damaged = new ConcurrentLinkedQueue<>();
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
                            damaged.add(Markers.descriptor(ref));
                        }
                    }
                });
            }
            workers.finish();
        }
        return new Listing(
                backups.stream().sorted(OLDEST_FIRST).toList(),
                damaged.stream().sorted().toList());
    }
}
