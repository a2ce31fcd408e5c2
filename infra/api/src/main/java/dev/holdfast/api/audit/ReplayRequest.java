package dev.holdfast.api.audit;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Without {@code views}, all of them are rebuilt. */
public record ReplayRequest(@Nullable List<String> views) {}
