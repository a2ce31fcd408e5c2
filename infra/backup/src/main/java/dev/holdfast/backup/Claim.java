package dev.holdfast.backup;

import static java.util.Objects.requireNonNull;

import dev.holdfast.backup.TargetException.Kind;
import dev.holdfast.commands.backup.BackupRef;
import dev.holdfast.commands.id.BackupId;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps clean-ups away from a running backup's own objects, and from all that its parent has. */
final class Claim {
    private final Session session;
    private final BackupRef ref;
    private final @Nullable BackupId parent;
    private final Lease lease;
    private Markers whenTaken = new Markers(List.of());

    Claim(Session session, BackupRef ref, @Nullable BackupId parent) {
        this.session = session;
        this.ref = ref;
        this.parent = parent;
        lease = new Lease(session, Markers.claim(ref, parent));
    }

    /** Returns whether the parent is listed. A clean-up that takes it for dead later will see this claim. */
    boolean take() throws IOException {
        lease.renew();
        whenTaken = requireAlive();
        return parent == null || whenTaken.lists(parent);
    }

    /** By the target's clock. */
    Instant takenAt() {
        return whenTaken.timeOf(Markers.Role.CLAIM, ref.id());
    }

    Instant parentListedAt() {
        return whenTaken.timeOf(Markers.Role.BACKUP, requireNonNull(parent));
    }

    void keep() throws IOException {
        if (Thread.currentThread().isInterrupted()) {
            throw Workers.interrupted();
        } else if (lease.isDue()) {
            confirm();
            lease.renew();
        }
    }

    /** Throws unless all that the backup refers to is still protected. */
    void confirm() throws IOException {
        Markers markers = requireAlive();
        if (lease.mayHaveExpired()) {
            throw new TargetException(
                    Kind.UNREACHABLE,
                    "The backup " + ref.id() + " could not renew its claim in the target " + session.url()
                            + " for an hour.");
        } else if (parent != null && !markers.has(Markers.Role.BACKUP, parent) && !markers.lists(ref.id())) {
            // A target that is too full for a tombstone loses the descriptor instead.
            throw TargetException.noBackup(session.url(), parent);
        }
    }

    /** On a target that is too full for a tombstone, a deletion shows only in that the claim is gone. */
    Markers requireAlive() throws IOException {
        Markers markers = requireAlive(session, ref);
        if (!markers.has(Markers.Role.CLAIM, ref.id())) {
            throw deleted(session, ref.id());
        }
        return markers;
    }

    static Markers requireAlive(Session session, BackupRef ref) throws IOException {
        Markers markers = Markers.list(session.store(), ref.volumeId());
        if (markers.hasEnded(ref.id())) {
            throw deleted(session, ref.id());
        }
        return markers;
    }

    static TargetException deleted(Session session, BackupId id) {
        return new TargetException(
                Kind.NO_BACKUP, "The backup " + id + " has been deleted from the target " + session.url() + ".");
    }
}
