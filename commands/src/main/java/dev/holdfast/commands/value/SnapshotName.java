package dev.holdfast.commands.value;

/** What people call one of a volume's snapshots. */
public record SnapshotName(String value) implements Text {
    public SnapshotName {
        value = Names.check("snapshot", value);
    }

    @Override
    public String toString() {
        return value;
    }
}
