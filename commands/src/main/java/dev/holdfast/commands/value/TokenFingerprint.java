package dev.holdfast.commands.value;

/** The first 16 digits of a token's SHA-256. They tell tokens apart, and sign nobody in. */
public record TokenFingerprint(String value) implements Text {
    @Override
    public String toString() {
        return value;
    }
}
