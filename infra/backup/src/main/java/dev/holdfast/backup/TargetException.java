package dev.holdfast.backup;

import dev.holdfast.commands.backup.TargetUrl;
import dev.holdfast.commands.id.BackupId;
import java.io.IOException;

/** What is wrong with a target. The message names the target and the object, and holds no secret. */
public final class TargetException extends IOException {
    private static final long serialVersionUID = 1L;

    public enum Kind {
        WRONG_KEY,
        /** This may pass. */
        UNREACHABLE,
        /** The credentials or the permissions do not allow it. */
        REFUSED,
        FULL,
        /** There is no such bucket or directory, or it holds no target. */
        ABSENT,
        /** An object is missing or altered. */
        DAMAGED,
        /** The backup, or the parent that it needs, is not listed. */
        NO_BACKUP
    }

    private final Kind kind;

    public TargetException(Kind kind, String message) {
        super(message);
        this.kind = kind;
    }

    public Kind kind() {
        return kind;
    }

    static TargetException damaged(TargetUrl url, String object, String how) {
        return new TargetException(Kind.DAMAGED, "The object " + object + " of the target " + url + " " + how + ".");
    }

    static TargetException noBackup(TargetUrl url, BackupId id) {
        return new TargetException(Kind.NO_BACKUP, "The target " + url + " does not list the backup " + id + ".");
    }

    static TargetException noTarget(TargetUrl url) {
        return new TargetException(
                Kind.ABSENT,
                "There is no backup target at " + url + ": " + TargetDescriptor.NAME + " is missing. "
                        + (url.isDirectory() ? "Is its file system mounted?" : "Check the bucket and the prefix."));
    }
}
