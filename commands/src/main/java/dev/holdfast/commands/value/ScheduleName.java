package dev.holdfast.commands.value;

/** What people call one of a volume's snapshot schedules. */
public record ScheduleName(String value) implements Text {
    public ScheduleName {
        value = Names.check("schedule", value);
    }

    @Override
    public String toString() {
        return value;
    }
}
