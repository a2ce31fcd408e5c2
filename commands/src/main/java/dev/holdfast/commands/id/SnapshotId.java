package dev.holdfast.commands.id;

import dev.holdfast.commands.value.Text;

/** A snapshot. A later one of the same name has another. */
public record SnapshotId(String value) implements Text {
    public SnapshotId {
        value = Ids.check("snap", value);
    }

    public static SnapshotId next(Ids ids) {
        return new SnapshotId(ids.next("snap"));
    }

    @Override
    public String toString() {
        return value;
    }
}
