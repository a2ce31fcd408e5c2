package dev.holdfast.commands.scrub;

import dev.holdfast.commands.value.Size;

/** What the first {@code sizeBytes} of a snapshot, or of a copy of it, have to hash to. */
public record ContentDigest(Size sizeBytes, String value) {}
