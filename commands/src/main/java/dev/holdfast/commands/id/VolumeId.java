package dev.holdfast.commands.id;

import dev.holdfast.commands.value.Text;

/** A volume. A later volume of the same name has another. */
public record VolumeId(String value) implements Text {
    public VolumeId {
        value = Ids.check("vol", value);
    }

    public static VolumeId next(Ids ids) {
        return new VolumeId(ids.next("vol"));
    }

    @Override
    public String toString() {
        return value;
    }
}
