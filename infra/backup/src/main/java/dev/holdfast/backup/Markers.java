package dev.holdfast.backup;

import static java.util.Objects.requireNonNullElse;

import dev.holdfast.commands.backup.BackupRef;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.VolumeId;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One listing of the objects that say which of a volume's backups exist, and who uses them. All but descriptors are empty. */
record Markers(List<Marker> all) {
    static final String ROOT = "backups/";
    static final String ID = "bak-[0-9a-hjkmnp-tv-z]{20}";

    /** What a clean-up puts in the place of a stale backup's descriptor. */
    static final String EXPIRY_NOTE = "expired";

    private static final Pattern FORM = Pattern.compile(ROOT + "(vol-[0-9a-hjkmnp-tv-z]{20})/(" + ID
            + ")(?:\\.([\\w.-]+))?\\.(backup|claim|pin|deleted|damaged|tmp)");

    enum Role {
        BACKUP,
        CLAIM,
        PIN,
        DELETED,
        /** The backup was found to need an object that is missing or altered. */
        DAMAGED,
        /** An expiry note, to which a tombstone is about to be added. */
        EXPIRED,
        /** What a directory shows of a descriptor that is being written. */
        TMP
    }

    /** @param detail a claim's parent, or a pin's reader */
    record Marker(BackupRef ref, Role role, String detail, Store.Entry entry) {
        BackupId id() {
            return ref.id();
        }

        Optional<BackupId> parent() {
            return role == Role.CLAIM && detail.matches(ID) ? Optional.of(new BackupId(detail)) : Optional.empty();
        }
    }

    static String prefix(VolumeId volume) {
        return ROOT + volume + "/";
    }

    static String descriptor(BackupRef ref) {
        return prefix(ref.volumeId()) + ref.id() + ".backup";
    }

    static String tombstone(BackupRef ref) {
        return prefix(ref.volumeId()) + ref.id() + ".deleted";
    }

    static String damaged(BackupRef ref) {
        return prefix(ref.volumeId()) + ref.id() + ".damaged";
    }

    /** The parent is in the name, so that two attempts at one backup cannot overwrite each other's claim. */
    static String claim(BackupRef ref, @Nullable BackupId parent) {
        return prefix(ref.volumeId()) + ref.id() + (parent == null ? "" : "." + parent) + ".claim";
    }

    static String pin(BackupRef ref, String reader) {
        return prefix(ref.volumeId()) + ref.id() + "." + reader.replaceAll("[^\\w-]", "_") + ".pin";
    }

    static Markers list(Store store, VolumeId volume) throws IOException {
        return list(store, prefix(volume));
    }

    static Markers list(Store store, String prefix) throws IOException {
        return of(store.list(prefix));
    }

    static Markers of(List<Store.Entry> entries) {
        List<Marker> all = new ArrayList<>();
        for (Store.Entry entry : entries) {
            Matcher parts = FORM.matcher(entry.name());
            if (parts.matches()) {
                Role role = Role.valueOf(parts.group(4).toUpperCase(Locale.ROOT));
                all.add(new Marker(
                        new BackupRef(new VolumeId(parts.group(1)), new BackupId(parts.group(2))),
                        role == Role.BACKUP && entry.size() == EXPIRY_NOTE.length() ? Role.EXPIRED : role,
                        requireNonNullElse(parts.group(3), ""),
                        entry));
            }
        }
        return new Markers(all);
    }

    Stream<Marker> of(Role role) {
        return all.stream().filter(marker -> marker.role() == role);
    }

    Set<BackupId> ids(Role role) {
        return of(role).map(Marker::id).collect(Collectors.toCollection(LinkedHashSet::new));
    }

    boolean has(Role role, BackupId id) {
        return of(role).anyMatch(marker -> marker.id().equals(id));
    }

    /** That of the newest such marker, of which there must be one. */
    Instant timeOf(Role role, BackupId id) {
        return of(role).filter(marker -> marker.id().equals(id))
                .map(marker -> marker.entry().modified())
                .max(Comparator.naturalOrder())
                .orElseThrow();
    }

    boolean hasEnded(BackupId id) {
        return has(Role.DELETED, id) || has(Role.EXPIRED, id);
    }

    boolean lists(BackupId id) {
        return has(Role.BACKUP, id) && !has(Role.DELETED, id);
    }

    List<BackupRef> listed() {
        Set<BackupId> dead = ids(Role.DELETED);
        return of(Role.BACKUP)
                .map(Marker::ref)
                .filter(ref -> !dead.contains(ref.id()))
                .distinct()
                .toList();
    }
}
