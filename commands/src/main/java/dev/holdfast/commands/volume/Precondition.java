package dev.holdfast.commands.volume;

import org.jspecify.annotations.Nullable;

/** The revision that a caller saw. A change that names one is refused if the volume has moved on. */
public record Precondition(@Nullable Long revision) {
    public static final Precondition NONE = new Precondition(null);
}
