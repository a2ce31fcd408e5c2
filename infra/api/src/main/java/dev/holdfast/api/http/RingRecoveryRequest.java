package dev.holdfast.api.http;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code without} names the absent voters, all of which the caller knows to be off. */
public record RingRecoveryRequest(@Nullable List<String> without) {}
