package dev.holdfast.commands.value;

/** What people call a volume. One volume holds a name at a time. */
public record VolumeName(String value) implements Text {
    public VolumeName {
        value = Names.check("volume", value);
    }

    @Override
    public String toString() {
        return value;
    }
}
