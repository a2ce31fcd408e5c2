package dev.holdfast.commands.value;

/** What people call one of a volume's backups. */
public record BackupName(String value) implements Text {
    public BackupName {
        value = Names.check("backup", value);
    }

    @Override
    public String toString() {
        return value;
    }
}
