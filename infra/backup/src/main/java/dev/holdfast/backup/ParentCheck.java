package dev.holdfast.backup;

import dev.holdfast.commands.backup.BackupRef;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;

/**
 * Checks what a backup would take over from its parent. Reading every pack would cost as much as a restore, so it reads those that the
 * listing casts doubt on, and the others in turn. All times are the target's.
 */
final class ParentCheck {
    /** In this time, a volume's backups read each pack that they keep once. */
    static final Duration ROUND = Duration.ofDays(30);

    private final Session session;
    private final BackupRef parent;
    private final Instant parentBegan;
    private final Instant parentEnded;
    private final Claim claim;
    private final Damage damage;

    ParentCheck(Session session, BackupDescriptor parent, Claim claim, Damage damage) {
        this.session = session;
        this.parent = parent.backup().ref();
        this.claim = claim;
        this.damage = damage;
        parentBegan = parent.beganAt();
        parentEnded = claim.parentListedAt();
    }

    void run(Index index, Inventory inventory, Workers workers) throws IOException {
        for (DataName page : index.pages().values()) {
            claim.keep();
            workers.submit(codec -> {
                try {
                    checkPacks(Page.fetch(codec, parent.volumeId(), page), inventory.timesIn(page.segment()), codec);
                } catch (TargetException e) {
                    damage.note(page, e);
                }
            });
        }
        workers.finish();
    }

    private void checkPacks(Page page, Map<DataName, Instant> listed, Codec codec) throws IOException {
        for (DataName pack : page.blocksByPack().keySet()) {
            DataName mark = pack.as(DataName.Type.DAMAGED);
            Instant modified = listed.get(pack);
            if (modified == null || listed.containsKey(mark) || wasRewritten(pack, modified) || isDue(pack)) {
                try {
                    Pack.fetch(codec, pack.in(parent.volumeId()), (blocks, bytes) -> {});
                    if (listed.containsKey(mark)) {
                        session.store().delete(mark.in(parent.volumeId()));
                    }
                } catch (TargetException e) {
                    damage.note(pack, e);
                }
            }
        }
    }

    /** Since the parent wrote or checked it. S3 counts whole seconds, so an equal time may be a later one. */
    private boolean wasRewritten(DataName pack, Instant modified) {
        return !modified.isBefore(pack.owner().equals(parent.id()) ? parentEnded : parentBegan);
    }

    /** The random part of its name gives each pack a moment in the round, so nothing has to be remembered. */
    private boolean isDue(DataName pack) {
        long round = ROUND.toSeconds();
        long moment = Math.floorMod(pack.random(), round);
        return Math.floorDiv(parentBegan.getEpochSecond() - moment, round)
                != Math.floorDiv(claim.takenAt().getEpochSecond() - moment, round);
    }
}
