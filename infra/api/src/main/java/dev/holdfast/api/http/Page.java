package dev.holdfast.api.http;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One page of a list. Pass {@code next} as {@code after} to get the following page; it is null on the last. */
public record Page<T>(List<T> items, @Nullable String next) {}
