package dev.holdfast.backup;

import dev.holdfast.commands.value.Size;

/** @param postponed something dead had to stay, as for a running backup or reader, so clean up again later */
public record CleanUp(Size freedBytes, boolean postponed) {}
