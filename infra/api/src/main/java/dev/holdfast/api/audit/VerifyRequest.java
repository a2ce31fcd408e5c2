package dev.holdfast.api.audit;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code digests} are those that were kept elsewhere. */
public record VerifyRequest(@Nullable List<String> digests) {}
