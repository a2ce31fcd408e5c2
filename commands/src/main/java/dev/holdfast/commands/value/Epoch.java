package dev.holdfast.commands.value;

/** A volume's fence. It rises whenever the volume's engine is started, stopped or replaced. */
public record Epoch(long value) {
    public static final Epoch FIRST = new Epoch(0);

    public Epoch {
        if (value < 0) {
            throw new IllegalArgumentException("An epoch cannot be negative: " + value);
        }
    }

    public Epoch next() {
        return new Epoch(value + 1);
    }

    public boolean isBefore(Epoch other) {
        return value < other.value;
    }

    @Override
    public String toString() {
        return Long.toString(value);
    }
}
