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
import org.jspecify.annotations.Nullable;

/** One attempt at a backup: it claims a parent, stores each segment's differences, and commits. */
final class BackupWriter {
    private final Session session;
    private final Codec codec;
    private final Backup draft;
    private final VolumeId volume;

    private record Parent(Claim claim, Index index, Size size, Inventory inventory) {}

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
        Parent parent = base == null ? newestOf(catalog.describe(markers).backups()) : claim(base, true);
        Index index = new Index();
        try (Workers workers = new Workers(session)) {

            Uploads uploads = new Uploads(session, workers, draft.ref());
            Scan scan = new Scan(source, base != null, draft.sizeBytes(), parent.size(), parent.claim(), progress);
            for (int segment = 0; segment < Page.segments(draft.sizeBytes()); segment++) {
                DataName page = parent.index().pages().get(segment);
                if (scan.touches(segment)) {
                    page = new SegmentWriter(
                                    codec, uploads, segment, parent.inventory().soundIn(segment))
                            .write(page, scan);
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
            Backup backup = commit(
                    parent.claim(),
                    new BackupDescriptor(
                            draft.uploaded(uploads.total()),
                            name.toString(),
                            parent.claim().takenAt()));
            progress.at(draft.sizeBytes(), draft.sizeBytes());
            return backup;
        }
    }

    private Parent newestOf(List<Backup> oldestFirst) throws IOException {
        for (int i = oldestFirst.size() - 1; i >= 0; i--) {
            try {
                return claim(oldestFirst.get(i).id(), false);
            } catch (TargetException e) {
                if (e.kind() != Kind.NO_BACKUP) {
                    throw e;
                }
                Claim.requireAlive(session, draft.ref());
            }
        }
        Claim claim = new Claim(session, draft.ref(), null);
        claim.take();
        return new Parent(claim, new Index(), Size.ZERO, Inventory.list(session.store(), volume));
    }

    /** What a base lacks cannot be made up for, since the source is read only where it differs. */
    private Parent claim(BackupId parent, boolean isBase) throws IOException {
        Claim claim = new Claim(session, draft.ref(), parent);
        if (!claim.take()) {
            throw TargetException.noBackup(session.url(), parent);
        }
        Damage damage = new Damage(session, volume);
        try (Workers workers = new Workers(session)) {
            BackupDescriptor descriptor = BackupDescriptor.fetch(codec, new BackupRef(volume, parent));
            Index index = descriptor.fetchIndex(codec);
            Inventory inventory = Inventory.list(session.store(), volume);
            new ParentCheck(session, descriptor, claim, damage).run(index, inventory, workers);
            if (isBase) {
                damage.requireNone();
            } else if (!damage.isEmpty()) {
                damage.mark(codec);
                inventory = Inventory.list(session.store(), volume);
            }
            return new Parent(claim, index, descriptor.backup().sizeBytes(), inventory);
        } catch (TargetException e) {
            if (e.kind() != Kind.DAMAGED) {
                throw e;
            }
            damage.mark(codec);
            throw new TargetException(
                    Kind.NO_BACKUP, "The backup " + parent + " cannot be built on. " + e.getMessage());
        }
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
