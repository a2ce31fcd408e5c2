package dev.holdfast.commands.id;

import dev.holdfast.commands.value.Text;

/** A disk, which is stamped with it. */
public record DiskId(String value) implements Text {
    public DiskId {
        value = Ids.check("disk", value);
    }

    public static DiskId next(Ids ids) {
        return new DiskId(ids.next("disk"));
    }

    @Override
    public String toString() {
        return value;
    }
}
