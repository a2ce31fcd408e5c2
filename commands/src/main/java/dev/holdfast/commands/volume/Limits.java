package dev.holdfast.commands.volume;

import dev.holdfast.commands.value.Size;
import org.jspecify.annotations.Nullable;

/** The most that a volume's client may read and write together, each second. An absent limit is none. */
public record Limits(@Nullable Long iops, @Nullable Size bytesPerSecond) {
    public static final Limits NONE = new Limits(null, null);
}
