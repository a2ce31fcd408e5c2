package dev.holdfast.commands.id;

import dev.holdfast.commands.value.Text;

/** A backup. It is the same in every cluster that uses the target. */
public record BackupId(String value) implements Text {
    public BackupId {
        value = Ids.check("bak", value);
    }

    public static BackupId next(Ids ids) {
        return new BackupId(ids.next("bak"));
    }

    @Override
    public String toString() {
        return value;
    }
}
