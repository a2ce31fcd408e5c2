package dev.holdfast.backup;

import dev.holdfast.backup.TargetException.Kind;
import dev.holdfast.commands.backup.BackupRef;
import dev.holdfast.commands.id.VolumeId;
import java.io.IOException;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** The objects of one volume that an operation has found missing or altered. It is thread-safe. */
final class Damage {
    private final Session session;
    private final VolumeId volume;
    private final Map<DataName, TargetException> found = new ConcurrentHashMap<>();

    Damage(Session session, VolumeId volume) {
        this.session = session;
        this.volume = volume;
    }

    /** Any other failure is thrown. */
    void note(DataName object, TargetException failure) throws TargetException {
        if (failure.kind() != Kind.DAMAGED) {
            throw failure;
        }
        found.put(object, failure);
    }

    boolean isEmpty() {
        return found.isEmpty();
    }

    void requireNone() throws TargetException {
        if (!isEmpty()) {
            TargetException one = found.values().iterator().next();
            throw found.size() == 1
                    ? one
                    : new TargetException(
                            Kind.DAMAGED,
                            one.getMessage() + " In all, " + found.size() + " objects are missing or damaged.");
        }
    }

    /** Marks the packs, so that no later backup builds on them, and each listed backup that cannot be restored. */
    void mark(Codec codec) throws IOException {
        Store store = session.store();
        for (DataName object : found.keySet()) {
            if (object.type() == DataName.Type.PACK) {
                store.touch(object.as(DataName.Type.DAMAGED).in(volume));
            }
        }
        Markers markers = Markers.list(store, volume);
        for (BackupRef backup : markers.listed()) {
            // One that has been deleted meanwhile lacks objects too.
            if (!markers.has(Markers.Role.DAMAGED, backup.id())
                    && affects(backup, codec)
                    && Markers.list(store, volume).lists(backup.id())) {
                store.touch(Markers.damaged(backup));
            }
        }
    }

    private boolean affects(BackupRef backup, Codec codec) throws IOException {
        Set<Integer> segments = found.keySet().stream().map(DataName::segment).collect(Collectors.toSet());
        try {
            for (DataName page : BackupDescriptor.fetch(codec, backup)
                    .fetchIndex(codec)
                    .pages()
                    .values()) {
                if (segments.contains(page.segment())
                        && !Collections.disjoint(
                                found.keySet(),
                                Page.fetch(codec, volume, page).blocksByPack().keySet())) {
                    return true;
                }
            }
            return false;
        } catch (TargetException e) {
            if (e.kind() != Kind.DAMAGED) {
                throw e;
            }
            return true;
        }
    }
}
