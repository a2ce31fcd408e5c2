package dev.holdfast.commands.value;

/** What one cluster calls a backup target. */
public record TargetName(String value) implements Text {
    public TargetName {
        value = Names.check("backup target", value);
    }

    @Override
    public String toString() {
        return value;
    }
}
