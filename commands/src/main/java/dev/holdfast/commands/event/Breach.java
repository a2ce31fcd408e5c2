package dev.holdfast.commands.event;

import org.jspecify.annotations.Nullable;

/**
 * Something that a verification found wrong.
 *
 * @param check {@code chain}, {@code digest}, {@code replay}, {@code views}, or a promise such as {@code P4}
 * @param position the event at fault, if there is one
 */
public record Breach(String check, @Nullable Long position, String detail) {}
