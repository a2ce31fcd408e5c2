package dev.holdfast.commands.summary;

import dev.holdfast.commands.value.Size;
import org.jspecify.annotations.Nullable;

/** How far a copy has come. It is a live measurement from the agent, not an event. */
public record Progress(
        Size copiedBytes,
        Size totalBytes,
        long bytesPerSecond,
        @Nullable Long secondsLeft) {}
