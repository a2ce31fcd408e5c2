package dev.holdfast.api.http;

import dev.holdfast.commands.id.AttachmentId;
import org.jspecify.annotations.Nullable;

/** With {@code attachmentId}, a late detach cannot end a newer attachment. */
public record DetachRequest(@Nullable AttachmentId attachmentId) {}
