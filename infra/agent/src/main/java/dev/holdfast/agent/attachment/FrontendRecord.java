package dev.holdfast.agent.attachment;

import dev.holdfast.commands.value.Size;
import dev.holdfast.host.process.ProcessId;
import org.jspecify.annotations.Nullable;

/** A frontend's process, and the size that its URI serves, unless 0.3.0 started it. */
record FrontendRecord(ProcessId process, @Nullable Size sizeBytes) {}
