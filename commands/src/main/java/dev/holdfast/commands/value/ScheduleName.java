package dev.holdfast.commands.value;

/** What people call a schedule. */
public record ScheduleName(String value) implements Text {
    public ScheduleName {
        value = Names.check("schedule", value);
    }

    @Override
    public String toString() {
        return value;
    }
}
