package dev.holdfast.projections.audit;

import dev.holdfast.commands.backup.RestorePoint;
import dev.holdfast.commands.event.BackupEvent.BackupAbandoned;
import dev.holdfast.commands.event.BackupEvent.BackupCompleted;
import dev.holdfast.commands.event.BackupEvent.BackupFollowed;
import dev.holdfast.commands.event.BackupEvent.BackupRequested;
import dev.holdfast.commands.event.BackupEvent.FollowRequested;
import dev.holdfast.commands.event.BackupEvent.PromoteRequested;
import dev.holdfast.commands.event.BackupEvent.StandbyPromoted;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.TargetEvent.BackupDeleteRequested;
import dev.holdfast.commands.event.TargetEvent.BackupDeleted;
import dev.holdfast.commands.event.TargetEvent.TargetCleanedUp;
import dev.holdfast.commands.event.TargetEvent.TargetRemoved;
import dev.holdfast.commands.event.TargetEvent.TargetSet;
import dev.holdfast.commands.event.TargetEvent.VerifyRequested;
import dev.holdfast.commands.value.TimeSpan;
import java.util.Optional;

/** The words for backups, their targets and standby volumes. */
final class BackupPhrases {
    private BackupPhrases() {}

    /** What the request set out to do, to follow "asked to". */
    static Optional<String> aim(Event request, String subject) {
        if (request instanceof BackupRequested backup) {
            return Optional.of("back " + subject + " up to " + backup.target() + " as " + backup.name());
        } else if (request instanceof FollowRequested follow) {
            return Optional.of("bring the standby " + subject + " to " + describe(follow.point()));
        } else if (request instanceof PromoteRequested) {
            return Optional.of("promote the standby " + subject);
        } else if (request instanceof TargetSet set) {
            return Optional.of("use " + set.address().url() + " as the backup target " + subject);
        } else if (request instanceof BackupDeleteRequested delete) {
            return Optional.of((delete.listed() ? "delete the backup " : "delete what is left of the backup ")
                    + delete.name() + " (" + delete.backup().id() + ") from " + subject);
        } else if (request instanceof VerifyRequested verify) {
            return Optional.of("verify the backup " + verify.name() + " ("
                    + verify.backup().id() + ") on " + subject);
        }
        return Optional.empty();
    }

    /** What happened, as a clause. */
    static Optional<String> clause(Event event, String subject) {
        if (event instanceof BackupCompleted done) {
            return Optional.of("the backup " + done.name() + " of " + subject + " was stored on " + done.target()
                    + ", which took " + done.uploadedBytes());
        } else if (event instanceof BackupAbandoned abandoned) {
            return Optional.of("the backup " + abandoned.name() + " of " + subject + " was given up"
                    + Phrases.aside(abandoned.reason().detail()));
        } else if (event instanceof BackupFollowed followed) {
            return Optional.of(subject + " went on to " + describe(followed.point()));
        } else if (event instanceof StandbyPromoted promoted) {
            return Optional.of(subject + " was promoted, with " + describe(promoted.point()));
        } else if (event instanceof BackupDeleted deleted) {
            return Optional.of("the backup " + deleted.name() + " was deleted from " + subject);
        } else if (event instanceof TargetCleanedUp done) {
            return Optional.of("a clean-up of " + subject + " freed " + done.freedBytes());
        } else if (event instanceof TargetRemoved) {
            return Optional.of("the backup target " + subject + " was removed");
        }
        return aim(event, subject).map(aim -> "Holdfast was to " + aim);
    }

    private static String describe(RestorePoint point) {
        return "the backup of " + point.volume() + " from " + TimeSpan.show(point.takenAt());
    }
}
