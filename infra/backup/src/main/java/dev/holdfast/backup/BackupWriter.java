package dev.holdfast.backup;

import dev.holdfast.api.json.Json;
import dev.holdfast.backup.TargetException.Kind;
import dev.holdfast.commands.backup.Backup;
import dev.holdfast.commands.backup.BackupRef;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One attempt at a backup: it claims a parent, stores each segment's differences, and commits. */
final class BackupWriter {
    private final Session session;
    private final Codec codec;
    private final Backup draft;
    private final VolumeId volume;

    private record Parent(Claim claim, Index index, Size size) {}

    BackupWriter(Session session, Codec codec, Backup draft) {
        this.session = session;
        this.codec = codec;
        this.draft = draft;
        volume = draft.volumeId();
    }

    Backup write(Catalog catalog, @Nullable BackupId base, BackupSource source, Progress progress) throws IOException {
        Markers markers = Claim.requireAlive(session, draft.ref());
        if (markers.lists(draft.id())) {
            return BackupDescriptor.fetch(codec, draft.ref()).backup();
        }
        Parent parent =
                base == null ? newestOf(catalog.describe(markers.listed()).backups()) : claim(base);
        Inventory inventory = Inventory.list(session.store(), volume);
        Index index = new Index();
        try (Workers workers = new Workers(session)) {
            if (base != null) {
                requireWhole(base, parent, inventory, workers);
            }
            Uploads uploads = new Uploads(session, workers, draft.ref());
            Scan scan = new Scan(source, base != null, draft.sizeBytes(), parent.size(), parent.claim(), progress);
            for (int segment = 0; segment < Page.segments(draft.sizeBytes()); segment++) {
                DataName page = parent.index().pages().get(segment);
                if (scan.touches(segment)) {
                    page = new SegmentWriter(codec, uploads, segment, inventory.soundIn(segment)).write(page, scan);
                } else if (base == null) {
                    page = null;
                }
                if (page != null) {
                    index.pages().put(segment, page);
                }
            }
            DataName name = uploads.store(DataName.Type.INDEX, 0, index.encode());
            workers.finish();
            source.confirm();
            Backup backup =
                    commit(parent.claim(), new BackupDescriptor(draft.uploaded(uploads.total()), name.toString()));
            progress.at(draft.sizeBytes(), draft.sizeBytes());
            return backup;
        }
    }

    private Parent newestOf(List<Backup> oldestFirst) throws IOException {
        for (int i = oldestFirst.size() - 1; i >= 0; i--) {
            try {
                return claim(oldestFirst.get(i).id());
            } catch (TargetException e) {
                if (e.kind() != Kind.NO_BACKUP) {
                    throw e;
                }
                Claim.requireAlive(session, draft.ref());
            }
        }
        Claim claim = new Claim(session, draft.ref(), null);
        claim.take();
        return new Parent(claim, new Index(), Size.ZERO);
    }

    private Parent claim(BackupId parent) throws IOException {
        Claim claim = new Claim(session, draft.ref(), parent);
        if (!claim.take()) {
            throw TargetException.noBackup(session.url(), parent);
        }
        try {
            BackupDescriptor descriptor = BackupDescriptor.fetch(codec, new BackupRef(volume, parent));
            return new Parent(
                    claim, descriptor.fetchIndex(codec), descriptor.backup().sizeBytes());
        } catch (TargetException e) {
            throw unusable(parent, e);
        }
    }

    /** What a base lacks cannot be made up for, since the source is read only where it differs. */
    private void requireWhole(BackupId base, Parent parent, Inventory inventory, Workers workers) throws IOException {
        try {
            for (DataName page : parent.index().pages().values()) {
                parent.claim().keep();
                workers.submit(own -> {
                    Set<DataName> present = inventory.soundIn(page.segment()).keySet();
                    for (DataName pack :
                            Page.fetch(own, volume, page).blocksByPack().keySet()) {
                        if (!present.contains(pack)) {
                            throw TargetException.damaged(session.url(), pack.in(volume), "is missing or damaged");
                        }
                    }
                });
            }
            workers.finish();
        } catch (TargetException e) {
            throw unusable(base, e);
        }
    }

    private static TargetException unusable(BackupId parent, TargetException cause) {
        return cause.kind() == Kind.DAMAGED
                ? new TargetException(
                        Kind.NO_BACKUP, "The backup " + parent + " cannot be built on. " + cause.getMessage())
                : cause;
    }

    private Backup commit(Claim claim, BackupDescriptor descriptor) throws IOException {
        claim.confirm();
        String name = Markers.descriptor(draft.ref());
        session.store().putIfAbsent(name, codec.seal(name, Json.write(descriptor)));
        // Another attempt may have been first.
        Backup listed = BackupDescriptor.fetch(codec, draft.ref()).backup();
        claim.requireAlive();
        return listed;
    }
}
