package dev.holdfast.api.http;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.value.NodeName;
import org.jspecify.annotations.Nullable;

/** {@code node} is required. {@code replaces} names the attachment to fence, when the volume is to move. */
public record AttachRequest(
        @Nullable NodeName node, @Nullable AttachmentId replaces) {}
